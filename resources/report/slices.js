// Outlines over one plane. They are traced at the screen's resolution, so they stay thin at any zoom.

class SliceView {
  centre = [0.5, 0.5]; // y and x, as shares of the field

  constructor(canvas) {
    this.context = canvas.getContext("2d", { willReadFrequently: true });
  }

  /** `rows` gives each pixel's cell. `image` is null where only labels were supplied. */
  draw(slices, image, rows, colours, zoom, outlined) {
    const { context } = this;
    const side = context.canvas.width;
    const extent = slices.shape.map((length, axis) => length * slices.voxel[axis + 1]);
    const scale = (zoom * side) / Math.max(...extent);
    this.size = extent.map((length) => length * scale);
    this.centre = this.centre.map((share, axis) => {
      const margin = Math.min(side / 2 / this.size[axis], 0.5);
      return Math.min(Math.max(share, margin), 1 - margin);
    });
    const corner = this.size.map((length, axis) => side / 2 - this.centre[axis] * length);
    context.clearRect(0, 0, side, side);
    if (image) context.drawImage(image, corner[1], corner[0], this.size[1], this.size[0]);
    // The outlines need some headroom over the brightest cells.
    context.fillStyle = `rgb(0 0 0 / ${outlined && image ? 0.2 : 0})`;
    context.fillRect(0, 0, side, side);
    this.cells = this.#enlarge(rows, slices.shape, corner, side);
    const picture = context.getImageData(0, 0, side, side);
    const around = (reach) => [-reach, reach, -reach * side, reach * side];
    const thin = Math.round(side / 540);
    // Touching cells each draw half of their border, so that a stained wall stays visible beneath it.
    const [near, far] = [around(thin), around(scale * slices.voxel[2] > 2 * thin ? 2 * thin : thin)];
    this.cells.forEach((cell, pixel, cells) => {
      if (!cell) return;
      const borders = (step) => (cells[pixel + step] ?? cell) !== cell;
      const inView = (pixel + 2 * thin) % side >= 4 * thin; // Else a step sideways wraps to another row.
      const edge = outlined && inView && (near.some(borders) || far.some((step) => cells[pixel + step] === 0));
      if (!edge && image) return;
      picture.data.set(colours[cell], 4 * pixel);
      picture.data[4 * pixel + 3] = edge ? 255 : 90;
    });
    context.putImageData(picture, 0, 0);
    drawScaleBar(context, scale);
    if (slices.cropped) drawNote(context, "The middle of the field");
  }

  drag(right, down) {
    this.centre = [this.centre[0] - down / this.size[0], this.centre[1] - right / this.size[1]];
  }

  #enlarge(rows, [height, width], corner, side) {
    const source = (pixel, axis, length) => Math.floor(((pixel + 0.5 - corner[axis]) / this.size[axis]) * length);
    const columns = Int32Array.from({ length: side }, (_, x) => source(x, 1, width));
    const cells = new Uint32Array(side * side);
    for (let y = 0; y < side; y++) {
      const row = source(y, 0, height);
      if (row < 0 || row >= height) continue;
      for (let x = 0; x < side; x++) {
        if (columns[x] >= 0 && columns[x] < width) cells[y * side + x] = rows[row * width + columns[x]];
      }
    }
    return cells;
  }
}
