// A colour for each cell, and the legend that explains it.

const VIRIDIS = [
  [68, 1, 84], [71, 44, 122], [59, 81, 139], [44, 113, 142], [33, 144, 141],
  [39, 173, 129], [92, 200, 99], [170, 220, 50], [253, 231, 37],
].slice(1); // The darkest is lost against the image.
const CLASSES = [[86, 180, 233], [230, 159, 0], [0, 158, 115], [204, 121, 167], [240, 228, 66], [213, 94, 0]];
const NO_VALUE = [140, 146, 152];

const css = (colour) => `rgb(${colour.join(" ")})`;
const rounded = (value) => (Math.abs(value) >= 1000 ? Math.round(value) : +value.toPrecision(3)).toLocaleString("en");

function colourOf(measure, value) {
  if (Number.isNaN(value)) return NO_VALUE;
  if (measure.classes) return CLASSES[value % CLASSES.length];
  if (measure.identity) {
    // Steps of the golden angle keep close numbers apart in hue.
    return [0, 2.09, 4.19].map((phase) => 170 + 85 * Math.cos(value * 2.39996 + phase));
  }
  const [low, high] = measure.range;
  const place = Math.min(Math.max((value - low) / (high - low) || 0, 0), 1) * (VIRIDIS.length - 1);
  const below = Math.min(Math.floor(place), VIRIDIS.length - 2);
  return VIRIDIS[below].map((part, i) => part + (VIRIDIS[below + 1][i] - part) * (place - below));
}

/** Colours indexed as the label images are: cells count from 1. */
function cellColours(measure, values) {
  return [NO_VALUE, ...Array.from(values, (value) => colourOf(measure, value))];
}

function showLegend(legend, measure) {
  const swatch = (background, width) => {
    const element = document.createElement("i");
    Object.assign(element.style, { background, width });
    return element;
  };
  if (measure.range) {
    const [low, high] = measure.range.map(rounded);
    legend.replaceChildren(low, swatch(`linear-gradient(to right, ${VIRIDIS.map(css)})`, "120px"), high);
  } else {
    const entries = (measure.classes ?? []).map((name, code) => [swatch(css(colourOf(measure, code))), name]);
    legend.replaceChildren(...entries.flat());
  }
}

/** Writes near the left edge. `top` is in pixels of a 540-pixel view, whatever the screen's density. */
function drawNote(context, text, top = 24) {
  const unit = context.canvas.width / 540;
  context.font = `${13 * unit}px system-ui, sans-serif`;
  context.fillStyle = "rgb(12 16 20 / 0.7)";
  context.fillRect(10 * unit, (top - 14) * unit, context.measureText(text).width + 8 * unit, 19 * unit);
  context.fillStyle = "white";
  context.fillText(text, 14 * unit, top * unit);
}

function drawScaleBar(context, pixelsPerMicrometre) {
  const unit = context.canvas.width / 540;
  const room = (135 * unit) / pixelsPerMicrometre;
  const decade = 10 ** Math.floor(Math.log10(room));
  const length = [5, 2, 1].map((digit) => digit * decade).find((candidate) => candidate <= room);
  drawNote(context, `${rounded(length)} µm`, 515);
  context.fillRect(14 * unit, 522 * unit, length * pixelsPerMicrometre, 3 * unit);
}
