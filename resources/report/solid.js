// The cells in 3D. Each exposed voxel is drawn as a small ball into a depth buffer, which needs no GPU.

const POINT = 7; // numbers a point: x, y, z, its normal's x, y, z, and its cell

/** The voxels that face open space, around the volume's centre, with z towards the free surface. */
function exposedPoints({ solid: { shape: [depth, height, width] }, topFirst }, rows, cut) {
  const removed = Math.floor(cut * depth);
  const [first, last] = topFirst ? [removed, depth - 1] : [0, depth - 1 - removed];
  const at = (z, y, x) =>
    z < first || z > last || y < 0 || y >= height || x < 0 || x >= width ? 0 : rows[(z * height + y) * width + x];
  // Turning the stack over reverses two axes, so that it is not mirrored.
  const flip = topFirst ? -1 : 1;
  const reach = rows.length > 1e6 ? 1 : 2;
  const points = [];
  for (let z = first; z <= last; z++) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const cell = at(z, y, x);
        if (!cell) continue;
        if (at(z - 1, y, x) && at(z + 1, y, x) && at(z, y - 1, x) && at(z, y + 1, x) && at(z, y, x - 1) && at(z, y, x + 1)) continue;
        let nx = 0, ny = 0, nz = 0;
        for (let k = -reach; k <= reach; k++) {
          for (let j = -reach; j <= reach; j++) {
            for (let i = -reach; i <= reach; i++) {
              if (!at(z + k, y + j, x + i)) { nx += i; ny += j; nz += k; }
            }
          }
        }
        const length = Math.hypot(nx, ny, nz) || 1;
        points.push(x - width / 2, flip * (y - height / 2), flip * (z - depth / 2));
        points.push(nx / length, (flip * ny) / length, (flip * nz) / length, cell);
      }
    }
  }
  return Float32Array.from(points);
}

class SolidView {
  turn = 0.5;
  tilt = 0.85; // from straight above

  constructor(canvas) {
    this.context = canvas.getContext("2d");
  }

  /** `span` is the width of the view in micrometres: the same for all frames, so that growth shows. */
  draw(solid, points, colours, span) {
    const side = this.context.canvas.width;
    const picture = this.context.createImageData(side, side);
    this.cells = new Uint32Array(side * side);
    if (solid) this.#paint(picture.data, this.#project(points, (side * solid.grid) / span, side), colours, side);
    this.context.putImageData(picture, 0, 0);
    if (solid) drawScaleBar(this.context, side / span);
    else drawNote(this.context, colours.length > 1 ? "Too many cells for a 3D view in this page" : "No cells");
    if (solid?.cropped) drawNote(this.context, "The middle of the field");
  }

  drag(right, down) {
    const radiansPerPixel = 5 / this.context.canvas.width;
    this.turn += right * radiansPerPixel;
    this.tilt = Math.min(Math.max(this.tilt - down * radiansPerPixel, 0), Math.PI);
  }

  /** Fills `this.cells`, and returns the light on each pixel. */
  #project(points, scale, side) {
    const [cosTurn, sinTurn] = [Math.cos(this.turn), Math.sin(this.turn)];
    const [cosTilt, sinTilt] = [Math.cos(this.tilt), Math.sin(this.tilt)];
    const nearest = new Float32Array(side * side).fill(-Infinity);
    const light = new Float32Array(side * side);
    const radius = Math.max(0.95 * scale, 0.9);
    for (let p = 0; p < points.length; p += POINT) {
      const away = points[p] * sinTurn + points[p + 1] * cosTurn;
      const u = side / 2 + scale * (points[p] * cosTurn - points[p + 1] * sinTurn);
      const v = side / 2 - scale * (away * cosTilt + points[p + 2] * sinTilt);
      const near = scale * (points[p + 2] * cosTilt - away * sinTilt);
      const normalAway = points[p + 3] * sinTurn + points[p + 4] * cosTurn;
      const facing = points[p + 5] * cosTilt - normalAway * sinTilt;
      if (facing < -0.5) continue;
      const up = normalAway * cosTilt + points[p + 5] * sinTilt;
      const left = points[p + 4] * sinTurn - points[p + 3] * cosTurn;
      const shade = 0.38 + 0.66 * Math.max(0.84 * facing + 0.45 * up + 0.3 * left, 0);
      for (let y = Math.max(Math.ceil(v - radius), 0); y <= Math.min(v + radius, side - 1); y++) {
        for (let x = Math.max(Math.ceil(u - radius), 0); x <= Math.min(u + radius, side - 1); x++) {
          const rise = radius * radius - (x - u) ** 2 - (y - v) ** 2;
          const pixel = y * side + x;
          if (rise < 0 || near + rise / radius <= nearest[pixel]) continue;
          nearest[pixel] = near + rise / radius;
          light[pixel] = shade;
          this.cells[pixel] = points[p + 6];
        }
      }
    }
    return light;
  }

  #paint(data, light, colours, side) {
    this.cells.forEach((cell, pixel, cells) => {
      if (!cell) return;
      const border = cells[pixel + 1] !== cell || cells[pixel + side] !== cell;
      const shade = light[pixel] * (border ? 0.5 : 1);
      for (let part = 0; part < 3; part++) data[4 * pixel + part] = colours[cell][part] * shade;
      data[4 * pixel + 3] = 255;
    });
  }
}
