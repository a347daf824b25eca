// Plays the films that `src/sections/replays.rs` writes.

/**
 * @typedef {"active" | "travelling" | "busy" | "success" | "failure"} Kind
 * @typedef {{ label: string, kind: Kind, colour: string }} State
 * @typedef {[name: string, space: number | null, frames: number[]]} Track Each frame is a tick, x, y and a state.
 * @typedef {{ x: number, y: number, state: number }} Pose
 */

/**
 * @typedef {object} Film
 * @property {number} duration
 * @property {boolean} countsSteps
 * @property {State[]} states
 * @property {Track[]} agents
 * @property {[tick: number, line: string][]} log
 * @property {number | null} logCut
 */

const FRAME = 4;
const PLAYING_SECONDS = 15;
const SECONDS_PER_STEP = 0.8;
const LOG_LINES = 6;
const GOLDEN_ANGLE = 2.399963;

const DISC = "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0 -2 0";
/** @type {Record<Kind, { outline: string, isFilled: boolean }>} */
const SHAPES = {
  active: { outline: DISC, isFilled: true },
  travelling: { outline: "M0 -1.2L1.15 0.9H-1.15Z", isFilled: true },
  busy: { outline: "M-0.9 -0.9H0.9V0.9H-0.9Z", isFilled: true },
  success: { outline: "M-0.9 0L-0.3 0.7L0.9 -0.8", isFilled: false },
  failure: { outline: "M-1 -1L1 1M-1 1L1 -1", isFilled: false },
};

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 */
function addShape(parent, tag) {
  return parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
}

/**
 * Attributes, unlike a style sheet, go along when the picture is saved.
 * @param {Element} mark
 * @param {State} state
 */
function dress(mark, { kind, colour }) {
  const { outline, isFilled } = SHAPES[kind];
  mark.setAttribute("d", outline);
  mark.setAttribute("fill", isFilled ? colour : "none");
  mark.setAttribute("stroke", isFilled ? "white" : colour);
  mark.setAttribute("stroke-width", isFilled ? "0.2" : "0.5");
}

/**
 * How many of `count` ticks, which are in order, are not after `tick`.
 * @param {number} count
 * @param {(index: number) => number} tickOf
 * @param {number} tick
 */
function countUpTo(count, tickOf, tick) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = tickOf(middle) <= tick ? [middle + 1, high] : [low, middle];
  }
  return low;
}

/**
 * @param {Film} film
 * @param {number[]} frames
 * @param {number} tick
 * @returns {Pose | undefined} Nothing before the agent is deployed.
 */
function poseAt(film, frames, tick) {
  const passed = countUpTo(frames.length / FRAME, (index) => frames[index * FRAME], tick);
  if (passed === 0) return undefined;
  const [since, x, y, state, until, nextX, nextY] = frames.slice((passed - 1) * FRAME, (passed + 1) * FRAME);
  if (film.states[state].kind !== "travelling" || until === undefined) return { x, y, state };
  const share = (tick - since) / (until - since);
  return { x: x + share * (nextX - x), y: y + share * (nextY - y), state };
}

/**
 * @param {HTMLElement} figure
 * @param {Film} film
 * @returns {(poses: (Pose | undefined)[]) => void}
 */
function mapOf(figure, film) {
  const layers = [...figure.querySelectorAll(".agents")];
  const colours = film.agents.map(([, , frames]) => film.states[frames[FRAME - 1]]?.colour);
  const actors = film.agents.map(([name, space], index) => {
    const layer = layers.find((layer) => layer.getAttribute("data-space") === String(space));
    if (!layer) return undefined;
    const mark = addShape(layer, "path");
    addShape(mark, "title").textContent = name;
    // A few agents would be lost among many of another class.
    const isRare = colours.filter((colour) => colour === colours[index]).length < colours.length / 5;
    return { mark, space, radius: Number(layer.getAttribute("data-radius")) * (isRare ? 1.6 : 1), state: -1 };
  });
  return (poses) => {
    /** @type {Map<string, number>} */
    const crowds = new Map();
    actors.forEach((actor, index) => {
      const pose = poses[index];
      actor?.mark.setAttribute("display", pose ? "inline" : "none");
      if (!actor || !pose) return;
      if (actor.state !== pose.state) dress(actor.mark, film.states[pose.state]);
      actor.state = pose.state;
      // Agents at one place stand in a spiral, so that none hides another.
      const spot = [actor.space, pose.x, pose.y].join();
      const rank = crowds.get(spot) ?? 0;
      crowds.set(spot, rank + 1);
      const away = actor.radius * Math.min(1.1 * Math.sqrt(rank), 4);
      const [x, y] = [pose.x + away * Math.cos(rank * GOLDEN_ANGLE), pose.y + away * Math.sin(rank * GOLDEN_ANGLE)];
      actor.mark.setAttribute("transform", `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${actor.radius})`);
    });
  };
}

/**
 * @param {Element} list
 * @param {Film} film
 * @returns {(poses: (Pose | undefined)[]) => void}
 */
function legendOf(list, film) {
  const counts = film.states.map((state) => {
    const item = list.appendChild(document.createElement("li"));
    const key = addShape(item, "svg");
    key.setAttribute("viewBox", "-1.5 -1.5 3 3");
    dress(addShape(key, "path"), state);
    item.append(`${state.label}: `);
    return item.appendChild(document.createElement("b"));
  });
  return (poses) => {
    counts.forEach((count, state) => (count.textContent = String(poses.filter((pose) => pose?.state === state).length)));
  };
}

/** @param {HTMLElement} figure */
function setUp(figure) {
  /** @type {Film} */
  const film = JSON.parse(figure.dataset.film ?? "");
  const [slider, clock] = [figure.querySelector("input"), figure.querySelector("output")];
  const [button, legend, log] = [".play", ".legend", ".log"].map((part) => figure.querySelector(part));
  if (!slider || !clock || !button || !legend || !log) return;
  const views = [mapOf(figure, film), legendOf(legend, film)];
  const ticks = Number(slider.max);
  const seconds = film.countsSteps ? Math.min(ticks * SECONDS_PER_STEP, PLAYING_SECONDS) : PLAYING_SECONDS;
  /** @type {number | undefined} */
  let animation;

  const show = () => {
    const tick = slider.valueAsNumber;
    const poses = film.agents.map(([, , frames]) => poseAt(film, frames, tick));
    views.forEach((view) => view(poses));
    const time = Number(((film.duration * tick) / Math.max(ticks, 1)).toPrecision(4));
    clock.textContent = film.countsSteps ? `step ${tick}` : `time ${time}`;
    const lines = countUpTo(film.log.length, (index) => film.log[index][0], tick);
    const latest = film.log.slice(Math.max(0, lines - LOG_LINES), lines);
    const isCut = film.logCut !== null && tick >= film.logCut;
    log.textContent = isCut ? "There are too many steps to list from here on." : latest.map(([, line]) => line).join("\n");
  };
  const pause = () => {
    if (animation !== undefined) cancelAnimationFrame(animation);
    animation = undefined;
    button.textContent = "Play";
  };
  const play = () => {
    const [first, start] = [slider.valueAsNumber < ticks ? slider.valueAsNumber : 0, performance.now()];
    const advance = () => {
      slider.valueAsNumber = Math.floor(first + ((performance.now() - start) / 1000 / seconds) * ticks);
      show();
      animation = requestAnimationFrame(slider.valueAsNumber < ticks ? advance : pause);
    };
    button.textContent = "Pause";
    advance();
  };

  button.toggleAttribute("disabled", ticks === 0);
  button.addEventListener("click", () => (animation === undefined ? play() : pause()));
  slider.addEventListener("input", () => {
    pause();
    show();
  });
  show();
}

for (const figure of document.querySelectorAll("figure")) {
  if (figure.dataset.film) setUp(figure);
}
