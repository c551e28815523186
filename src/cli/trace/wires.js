// The line of a move, as the data of an SVG path.

/** The line from the box `from` to the boxes of a move's children. */
function wire(layout, from, targets) {
  // A straight line within a column of layers would strike through the values that it passes.
  const withinColumn = shape === "layers" && layout.joined && targets[0]?.x === from.x;
  if (layout.wired || withinColumn) return fork(from, targets);
  return targets.map((to) => arrow(from, to)).join("");
}

/** A straight arrow between the rims of two boxes. */
function arrow(from, to) {
  const [[x, y], [endX, endY]] = [rim(from, to), rim(to, from)];
  const [angle, length] = [Math.atan2(endY - y, endX - x), Math.hypot(endX - x, endY - y)];
  const barb = (turn) => [endX - 6 * Math.cos(angle + turn), endY - 6 * Math.sin(angle + turn)];
  const head = length > 7 ? `M${barb(0.5)}L${endX} ${endY}L${barb(-0.5)}` : "";
  return `M${x} ${y}L${endX} ${endY}${head}`;
}

/** Where the line between the centres of two boxes leaves the first. */
function rim(box, other) {
  const [[x, y], [toX, toY]] = [centre(box), centre(other)];
  const share = Math.min(box.width / Math.abs(toX - x), box.height / Math.abs(toY - y), 1) / 2;
  return [x + (toX - x) * share, y + (toY - y) * share];
}

/** Curves from the right side of a box. Those to several children fork from one joint. */
function fork(from, targets) {
  let [x, y, stem] = [from.x + from.width, centre(from)[1], ""];
  if (targets.length > 1) {
    const pull = targets.reduce((sum, to) => sum + centre(to)[1] - y, 0) / targets.length;
    stem = `M${x} ${y}L${(x += 12)} ${(y += clamp(pull / 4, -14, 14))}m-2 0a2 2 0 1 0 0 -.1`;
  }
  const curve = (to) => {
    const [end, half] = [centre(to)[1], (to.x - x) / 2];
    if (to.x === from.x) {
      const bulge = x + Math.min(40, 8 + Math.abs(end - y) / 6);
      return `M${x} ${y}C${bulge} ${y} ${bulge} ${end} ${to.x + to.width} ${end}`;
    }
    // A wire that skips a column bows, so as not to hide behind the boxes in its row.
    const bow = half > from.width / 2 + 32 && Math.abs(end - y) < 20 ? 18 + Math.sqrt(half) * 2 : 0;
    const grip = bow ? 24 : half;
    return `M${x} ${y}C${x + grip} ${y - bow} ${to.x - grip} ${end - bow} ${to.x} ${end}`;
  };
  return stem + targets.map(curve).join("");
}
