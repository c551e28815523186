// Drags, pinches and the wheel, for a mouse and for fingers alike.

/** A pointer that moves less than this far clicks, and does not drag. */
const SLOP = 5;

/**
 * Calls `move(shift, factor, point)` for each pan by `shift` and zoom about `point`, and
 * `tap(point)` for a click that was no drag. Points are measured from the corner of `stage`.
 */
function watchGestures(stage, move, tap) {
  const pointers = new Map();
  let [start, dragged] = [null, false];
  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = stage.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  /** The middle of the first two pointers, and how far apart they are. */
  const grip = () => {
    const [a, b = a] = pointers.values();
    return { middle: [0, 1].map((axis) => (a[axis] + b[axis]) / 2), spread: distance(a, b) };
  };

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pointers.set(event.pointerId, (start = pointOf(event)));
    dragged = pointers.size > 1;
  });
  addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    dragged ||= distance(start, pointOf(event)) >= SLOP;
    if (!dragged) return;
    const before = grip();
    pointers.set(event.pointerId, pointOf(event));
    const { middle, spread } = grip();
    const shift = middle.map((at, axis) => at - before.middle[axis]);
    move(shift, before.spread > 0 ? spread / before.spread : 1, middle);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  stage.addEventListener("click", (event) => {
    if (!dragged) tap(pointOf(event), event);
    dragged = false;
  });
  stage.addEventListener("dblclick", (event) => move([0, 0], 2, pointOf(event)));
  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    // A pinch on a touchpad arrives as small turns of the wheel, with the control key.
    const turn = clamp((event.deltaY * pixels) / (event.ctrlKey ? 100 : 400), -0.5, 0.5);
    move([-event.deltaX * pixels, 0], Math.exp(-turn), pointOf(event));
  };
  stage.addEventListener("wheel", onWheel, { passive: false });
}
