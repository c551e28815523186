// The words on the picture. They are placed on the stage, so they keep a readable size at any zoom.

/** The smallest font that is drawn. */
const SMALLEST = 7.5;

const words = (x, y, anchor, text, attributes) =>
  svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);

/** As much of a state's value, tag and name as fits in its `box` on the stage. */
function lettering(state, box, tag, value) {
  const [middle, y] = centre(box);
  /** The largest font in which so many letters and lines fit. */
  const fitting = (letters, lines) =>
    Math.min((box.width - 4) / (LETTER * letters), (box.height * 0.8) / lines, 15);
  const room = (font) => Math.floor((box.width - 3.9) / (font * LETTER));
  const line = (x, shift, anchor, text, kind, font) =>
    words(x, y + font * (0.35 + shift), anchor, text, { class: kind, "font-size": font });
  const number = (font) =>
    brief(value, value.includes(".") ? Math.min(room(font), VALUE_LETTERS) : room(font));
  const letters = clamp(value.length, 1, VALUE_LETTERS);

  const stacked = fitting(Math.max(letters, tagOf(state).length), 2.6);
  if (stacked >= (tag === tagOf(state) ? SMALLEST + 1 : FONT)) {
    const name = line(middle, -0.65, "middle", tagOf(state), "tag", stacked);
    return [name, line(middle, 0.65, "middle", number(stacked), "value", stacked)];
  }
  const beside = tag ? Math.min(FONT, fitting(Math.min(tag.length, 56) + letters + 2, 1.2)) : 0;
  if (beside >= SMALLEST) {
    const short = clipped(tag, room(beside) - letters - 1);
    const name = line(box.x + 4, 0, "start", short, "tag", beside);
    return [name, line(box.x + box.width - 4, 0, "end", brief(value, letters), "value", beside)];
  }
  const alone = Math.max(
    fitting(letters, 1),
    Math.min(SMALLEST + 1, fitting(Math.min(letters, 4), 1)),
  );
  return alone >= SMALLEST ? [line(middle, 0, "middle", number(alone), "value", alone)] : [];
}

/** The captions in view, but for those that an earlier one would touch. */
function captions(layout, camera) {
  const [taken, drawn] = [[], []];
  const touches = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 14;
  const room = (text) => text.length * 6.2 + 8;
  for (const { text: full, short, anchor, shift, ...point } of layout.captions) {
    const at = camera.project(point);
    const text = short && room(full) > at.width ? short : full;
    const [x, y, width] = [at.x + shift[0], at.y + shift[1], room(text)];
    const box = { x: x - { start: 0, middle: 0.5, end: 1 }[anchor] * width, y, width, height: 14 };
    if (!camera.shows(box) || taken.some((other) => touches(box, other))) continue;
    taken.push(box);
    drawn.push(words(x, y, anchor, text, { class: anchor === "start" ? "heading" : "caption" }));
  }
  return drawn;
}

/** The title of an axis, which says so if only these of its ticks are `kept`. */
const axisTitle = ({ title, ticks }, kept) =>
  kept.length < ticks.length ? `${title} (${kept.length} of ${ticks.length} marked)` : title;

/** Every so many of the `ticks`, so that they are `gap` pixels apart at this `scale`. */
function spaced(ticks, scale, gap) {
  let free = -Infinity;
  return ticks.filter(({ at }) => at * scale >= free && ((free = at * scale + gap), true));
}

/** The axes, beside the picture or at the stage's edge, with the ticks of `selected` marked. */
function axes({ across, down }, camera, selected) {
  const { stage, gutters, scale, offset, origin, size } = camera;
  const picture = camera.project({ x: origin[0], y: origin[1], width: size[0], height: size[1] });
  const left = Math.max(gutters.left, picture.x - 6);
  const top = Math.max(gutters.top, picture.y - 6);
  const bottom = Math.min(stage.height - gutters.bottom, picture.y + picture.height + 6);
  const tick = (x, y, anchor, { text, covers }, kind = "tick") => {
    const covered = selected && covers(selected) ? " covered" : "";
    return words(x, y, anchor, clipped(text, TICK_LETTERS), { class: kind + covered });
  };
  const band = (x, y, width, height) => rect({ x, y, width, height }, { class: "band" });
  const parts = [];
  if (down) {
    const [x, middle] = [left - gutters.left + 14, (top + bottom) / 2];
    const kept = spaced(down.ticks, scale[1], 14);
    const ticks = kept.flatMap((own) => {
      const y = own.at * scale[1] + offset[1];
      return y > top && y < bottom ? [tick(left - 5, y + 4, "end", own)] : [];
    });
    const turned = { class: "caption", transform: `rotate(-90 ${x} ${middle})` };
    const title = words(x, middle, "middle", axisTitle(down, kept), turned);
    parts.push(svg("g", { id: "down" }, band(0, 0, left, stage.height), ticks, title));
  }
  if (across) {
    const length = ({ text, number = "" }) => Math.max(text.length, number.length);
    const ordinary = across.ticks.filter(({ text }) => text !== BARE_LAYER);
    const letters = Math.min(TICK_LETTERS, most(ordinary.map(length)));
    const [row, titleRow] = across.below
      ? [bottom + 16, bottom + 35]
      : [top - 7, top - gutters.top + 17];
    const kept = spaced(across.ticks, scale[0], Math.max(1, letters) * 7.5 + 3);
    const ticks = kept.flatMap((own) => {
      const x = own.at * scale[0] + offset[0];
      if (x <= left || x >= stage.width) return [];
      const number = tick(
        x,
        row - NUMBER_ROOM,
        "middle",
        { ...own, text: own.number ?? "" },
        "number",
      );
      return [tick(x, row, "middle", own), ...(across.numbered ? [number] : [])];
    });
    const middle = (left + Math.min(stage.width, picture.x + picture.width)) / 2;
    const title = words(middle, titleRow, "middle", axisTitle(across, kept), { class: "caption" });
    // The band leaves room for the title of the other axis.
    const start = down ? left - gutters.left + TITLE_ROOM : 0;
    const cover = across.below
      ? band(start, bottom, stage.width, stage.height)
      : band(start, 0, stage.width, top);
    parts.push(svg("g", { id: "across" }, cover, ticks, title));
  }
  return parts;
}
