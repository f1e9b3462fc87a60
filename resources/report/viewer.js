// The controls: which frame, plane and measure the two views show.

const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array, float64: Float64Array };
const BY_LABEL = { name: "label", title: "Label", identity: true };
const ALWAYS_READ_OUT = ["track", "length_um", "width_um", "volume_um3", "layer"];

const sliceView = new SliceView(element("slice"));
const solidView = new SolidView(element("solid"));
let sample, frame, chosenZ;

async function unpack({ type, data }) {
  const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new ARRAYS[type](await new Response(stream).arrayBuffer());
}

async function loadImage(uri) {
  const image = Object.assign(new Image(), { src: uri });
  await image.decode();
  return image;
}

async function loadFrame(view) {
  const values = { label: await unpack(view.labels) };
  for (const [name, column] of Object.entries(view.values)) values[name] = await unpack(column);
  return { view, values, volume: view.solid && (await unpack(view.solid.rows)) };
}

function showSample(index) {
  sample = JSON.parse(element(`viewer-${index}`).textContent);
  element("viewer").hidden = !sample.frames;
  element("no-viewer").hidden = !!sample.frames;
  if (!sample.frames) return;
  const solids = sample.frames.flatMap(({ solid }) => solid ?? []);
  sample.span = Math.max(...solids.map(({ shape, grid }) => grid * Math.hypot(...shape)));
  sample.measures = [...sample.measures.filter(({ name }) => sample.frames.some(({ values }) => name in values)), BY_LABEL];
  const kept = element("measure").value;
  const options = sample.measures.map(({ title, name }) => new Option(title, name, false, name === kept));
  element("measure").replaceChildren(...options);
  element("time").max = sample.frames.length - 1;
  element("time").value = sample.frames.findLastIndex(({ solid }, position) => solid || !position);
  element("time-control").hidden = sample.frames.length < 2;
  chosenZ = undefined;
  redraw(true);
}

async function draw(solidToo) {
  const view = sample.frames[element("time").value];
  const measure = sample.measures[element("measure").selectedIndex];
  const { span } = sample;
  const { planes, voxel, busiest } = view.slices;
  const distance = ({ z }) => Math.abs(z * voxel[0] - (chosenZ ?? busiest * voxel[0]));
  const plane = planes.reduce((best, other) => (distance(other) < distance(best) ? other : best));
  Object.assign(element("plane"), { max: planes.length - 1, value: planes.indexOf(plane) });
  element("plane-text").textContent = `${plane.z}: z = ${rounded(plane.z * voxel[0])} µm`;
  const when = [`frame ${view.frame}`, view.time, view.corrected && "corrected"];
  element("time-text").textContent = when.filter(Boolean).join(", ");
  showLegend(element("legend"), measure);

  if (frame?.view !== view) frame = await loadFrame(view);
  const colours = cellColours(measure, frame.values[measure.name] ?? frame.values.label.map(() => NaN));
  const [image, rows] = await Promise.all([plane.image && loadImage(plane.image), unpack(plane.rows)]);
  sliceView.draw(view.slices, image, rows, colours, 2 ** element("zoom").value, element("outlines").checked);
  if (!solidToo) return;
  const cut = +element("cut").value;
  if (view.solid && frame.cut !== cut) Object.assign(frame, { cut, points: exposedPoints(view, frame.volume, cut) });
  solidView.draw(view.solid, frame.points, colours, span);
  readOut(0);
}

let wanted, drawing;

/** Draws one at a time, and skips the states that a slider has already left. */
async function redraw(solidToo) {
  wanted = { solidToo: solidToo || wanted?.solidToo };
  if (drawing) return;
  drawing = true;
  element("viewer").ariaBusy = true;
  try {
    while (wanted && sample.frames) {
      const request = wanted;
      wanted = undefined;
      await draw(request.solidToo);
    }
  } finally {
    drawing = element("viewer").ariaBusy = false;
  }
}

function readOut(cell) {
  const shown = sample.measures.filter(({ name }) => [...ALWAYS_READ_OUT, element("measure").value].includes(name));
  const facts = [...new Set([BY_LABEL, ...shown])].flatMap(({ name, title, classes, identity }) => {
    const value = frame.values[name]?.[cell - 1] ?? NaN;
    return Number.isNaN(value) ? [] : `${title}: ${classes?.[value] ?? (identity ? value : rounded(value))}`;
  });
  const count = `${rounded(frame.values.label.length)} cells in frame ${frame.view.frame}`;
  element("readout").textContent = cell ? facts.join(" · ") : count;
}

function makeDraggable(view) {
  const { canvas } = view.context;
  let last;
  canvas.width = canvas.height = Math.round(540 * Math.min(Math.max(devicePixelRatio, 1), 2));
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointerleave = () => (last = undefined);
  canvas.onpointermove = (event) => {
    if (!view.cells) return;
    const [x, y] = [event.offsetX, event.offsetY].map((offset) => Math.floor((offset * canvas.width) / canvas.clientWidth));
    if (event.buttons && last) {
      view.drag(x - last[0], y - last[1]);
      redraw(view === solidView);
    } else {
      readOut(view.cells[y * canvas.width + x]);
    }
    last = [x, y];
  };
}

[sliceView, solidView].forEach(makeDraggable);
element("solid").onkeydown = (event) => {
  const step = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] }[event.key];
  if (!step) return;
  event.preventDefault();
  solidView.drag(...step);
  redraw(true);
};
element("plane").oninput = ({ target }) => {
  const { planes, voxel } = sample.frames[element("time").value].slices;
  chosenZ = planes[Math.min(target.value, planes.length - 1)].z * voxel[0];
  redraw(false);
};
for (const id of ["zoom", "outlines"]) element(id).oninput = () => redraw(false);
for (const id of ["time", "measure", "cut"]) element(id).oninput = () => redraw(true);
document.addEventListener("sample", ({ detail }) => showSample(detail));
showSample(0);
