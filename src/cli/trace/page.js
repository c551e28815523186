// What the reader has chosen, and the controls that change it.

/** The page opens on the finished run. Step 0 is before any value is known. */
const view = {
  step: order.steps,
  algebra: algebras.goal,
  dense: false,
  solution: solutions[0] ?? [],
  selected: solutions[0]?.[0] ?? roots[0],
  matches: { states: [], whole: false },
  timer: null,
};

const ordered = states.toSorted((a, b) => b.step - a.step || a.cell - b.cell);
let layout, picture, camera;
/** What the camera saw when the picture was last drawn, and the timer for drawing it again. */
let drawn, settling;

/** The states on the picture, as the arrow keys and a search visit them. */
const tour = () => ordered.filter(({ id }) => !layout.boxes[id].absent);
const selectedBox = () => layout.boxes[view.selected?.id];

function stageSize() {
  const { width, height } = byId("stage").getBoundingClientRect();
  return { width, height };
}

function rebuild() {
  layout = layOut(view.dense, stageSize());
  picture = new Picture(layout, view.algebra);
  const zooming = states.length > 100 ? "Zoom in to read the values." : "";
  byId("note").textContent = [layout.note, run.note, zooming].filter(Boolean).join(" ");
  const counts = view.algebra === algebras.count;
  const pressed = { goal: !counts, count: counts, hash: !view.dense, dense: view.dense };
  for (const [id, on] of Object.entries(pressed)) byId(id).setAttribute("aria-pressed", on);
  describe();
  reframe();
}

/** Adapts the camera to the layout and the stage. It keeps its zoom, and the selection in view. */
function reframe() {
  const before = camera;
  camera = new Camera(layout, stageSize());
  if (before && !before.fitted) {
    camera.zoom = clamp(before.zoom, ...camera.limits);
    camera.offset = before.offset;
    camera.pan([0, 0]);
    if (view.selected) camera.reveal(selectedBox());
  }
  draw();
}

/** The stage changes size with the window, and with the number of lines around it. */
function draw() {
  const { width, height } = stageSize();
  if (width !== camera.stage.width || height !== camera.stage.height) return reframe();
  clearTimeout(settling);
  byId("picture").style.transform = "";
  picture.draw(view, camera);
  drawn = { scale: camera.scale, offset: camera.offset };
}

/** Fills in the words around the picture. */
function describe() {
  const { step, selected, algebra } = view;
  byId("slider").value = step;
  const done = step > 0 ? order.name(step) : "nothing is known yet";
  byId("status").textContent = `Step ${step} of ${order.steps}: ${done}`;
  byId("state").replaceChildren(...describeState(selected, algebra, step));
  byId("legend").replaceChildren(...legend(layout, picture.heat, view));
  byId("found").textContent = byId("find").value ? tally(view.matches, selected) : "";
}

/** The list is made only for another solution, so that it stays as far open as the reader has it. */
function highlight(solution) {
  view.solution = solution;
  byId("solution").replaceChildren(...describeSolution(solution));
}

function show(choices) {
  Object.assign(view, choices);
  rebuild();
}

/**
 * Follows a gesture. A large picture is slow to draw, so its last drawing is moved at once, and it
 * is drawn again when the gesture rests.
 */
function glide(shift, factor, point) {
  camera.pan(shift);
  camera.magnify(factor, point);
  const growth = camera.scale.map((scale, axis) => scale / drawn.scale[axis]);
  const moved = camera.offset.map((offset, axis) => offset - drawn.offset[axis] * growth[axis]);
  byId("picture").style.transform = `matrix(${growth[0]}, 0, 0, ${growth[1]}, ${moved})`;
  clearTimeout(settling);
  settling = setTimeout(draw, Math.min(150, Math.floor(states.length / 100)));
}

/** Zooms about the selection, if that is in view. */
function zoom(factor) {
  const box = view.selected && camera.project(selectedBox());
  const seen = box && camera.shows(box);
  camera.magnify(factor, seen ? centre(box) : camera.middle);
  if (seen) camera.reveal(selectedBox());
  draw();
}

/** Moves the view by a quarter of the stage. */
function pan(across, down) {
  camera.pan([(-across * camera.stage.width) / 4, (-down * camera.stage.height) / 4]);
  draw();
}

function fit() {
  camera.fit();
  draw();
}

/** Selecting the root of another witness highlights that one. With `near`, it zooms in as well. */
function select(state, near = false) {
  if (!state) return;
  view.selected = state;
  const solution = solutions.find(([root]) => root === state);
  if (solution && solution !== view.solution) highlight(solution);
  describe();
  byId("name").scrollIntoView({ block: "nearest" });
  if (near) camera.focus(selectedBox());
  else camera.reveal(selectedBox());
  draw();
}

/** Goes to the next or the previous match, as `stride` is 1 or -1. */
function visitMatch(stride) {
  const matches = view.matches.states;
  const from = matches.indexOf(view.selected);
  closeMatches();
  select(matches.at(from < 0 ? Math.min(0, stride) : (from + stride) % matches.length), true);
}

function search() {
  view.matches = find(byId("find").value, tour());
  const items = listed(view.matches.states, (state) => link(state, title(state)));
  byId("matches").replaceChildren(...items);
  describe();
  draw();
}

const closeMatches = () => byId("matches").replaceChildren();

function pause() {
  clearInterval(view.timer);
  view.timer = null;
  byId("play").textContent = "Play";
}

function advanceTo(step) {
  view.step = clamp(step, 0, order.steps);
  describe();
  draw();
}

function seek(step) {
  pause();
  advanceTo(step);
}

/** A run plays for ten seconds or less, however many steps it has. */
function playOrPause() {
  if (view.timer !== null) return pause();
  if (view.step === order.steps) seek(0);
  const stride = Math.ceil(order.steps / 200);
  const advance = () => {
    advanceTo(view.step + stride);
    if (view.step === order.steps) pause();
  };
  view.timer = setInterval(advance, clamp(10_000 / order.steps, 50, 700));
  byId("play").textContent = "Pause";
}

const buttons = {
  back: () => seek(view.step - 1),
  forward: () => seek(view.step + 1),
  play: playOrPause,
  goal: () => show({ algebra: algebras.goal }),
  count: () => show({ algebra: algebras.count ?? algebras.goal }),
  hash: () => show({ dense: false }),
  dense: () => show({ dense: true }),
  smaller: () => zoom(1 / 1.5),
  larger: () => zoom(1.5),
  fit,
  locate: () => select(view.selected, true),
};

const keys = {
  arrowleft: buttons.back,
  arrowright: buttons.forward,
  " ": buttons.play,
  home: () => seek(0),
  end: () => seek(order.steps),
  arrowup: () => select(tour()[tour().indexOf(view.selected) - 1]),
  arrowdown: () => select(tour()[tour().indexOf(view.selected) + 1]),
  "shift arrowleft": () => pan(-1, 0),
  "shift arrowright": () => pan(1, 0),
  "shift arrowup": () => pan(0, -1),
  "shift arrowdown": () => pan(0, 1),
  w: () => select(view.selected && followed(view.selected)[0]?.children[0]),
  a: () => (view.algebra === algebras.goal ? buttons.count() : buttons.goal()),
  s: () => show({ dense: !view.dense }),
  "-": buttons.smaller,
  "+": buttons.larger,
  "=": buttons.larger,
  f: fit,
  z: buttons.locate,
  "/": () => byId("find").focus(),
};

/** The keys of the search field, which takes all others as text. */
const searchKeys = {
  enter: () => visitMatch(1),
  "shift enter": () => visitMatch(-1),
  escape() {
    byId("find").value = "";
    byId("find").blur();
    search();
  },
};

const stateAt = ({ target }) => states[target.closest("[data-state]")?.dataset.state];

for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
byId("slider").addEventListener("input", ({ target }) => seek(target.valueAsNumber));
byId("find").addEventListener("input", search);
watchGestures(byId("stage"), glide, (point, event) => {
  select(stateAt(event) ?? picture.stateNear(point, camera));
});
document.body.addEventListener("click", (event) => {
  if (event.target.matches(".link")) select(stateAt(event), byId("matches").contains(event.target));
  if (!event.target.matches(".more")) closeMatches();
});
document.body.addEventListener("keydown", (event) => {
  const [table, key] = [event.target === byId("find") ? searchKeys : keys, event.key.toLowerCase()];
  const action = (event.shiftKey && table[`shift ${key}`]) || table[key];
  const presses = key === " " && event.target.matches("button, summary");
  if (!action || presses || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
// Tooltips are made on demand: one for every state would double the size of the picture.
byId("picture").addEventListener("pointerover", (event) => {
  const [state, cell] = [stateAt(event), event.target.closest(".cell")];
  if (state && !cell.querySelector("title")) cell.append(svg("title", {}, title(state)));
});

document.title = `${run.problem}: trace`;
byId("problem").textContent = run.problem;
byId("answer").textContent = run.answer;
byId("derivation").textContent = derivation();
byId("goal").textContent = run.goal;
byId("algebra").hidden = !algebras.count;
byId("storage").textContent = storageSummary();
byId("slider").max = order.steps;
highlight(view.solution);
rebuild();
new ResizeObserver(draw).observe(byId("stage"));
