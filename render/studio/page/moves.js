// The grid of squares round a piece, on which its moves are clicked.

import {clamp, element} from "./dom.js";

const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]};
// The grid reaches as far as the piece's longest move, within these limits.
const LEAST_REACH = 3;
const MOST_REACH = 4;

const distance = ([dx, dy], isHexagonal) => Math.max(Math.abs(dx), Math.abs(dy), isHexagonal ? Math.abs(dx + dy) : 0);
const range = (reach) => Array.from({length: 2 * reach + 1}, (_, index) => index - reach);

// Returns the view of the grid. `send` takes an edit without its path. Where there are several
// players, each one's grid starts folded.
export function movesView({at}, send) {
  const board = element("div", {className: "board", role: "group", ariaLabel: "The piece's moves"});
  const symmetric = element("input", {type: "checkbox", className: "switch"});
  const hint = element("p", {className: "hint"});
  const option = element("label", {className: "row"}, element("span", {}, "In every direction"), symmetric);
  const open = /simulation\.piece$/.test(at);
  const node = element("details", {className: "moves", open}, element("summary", {}, "Moves"), board, option, hint);
  // The button of each square, by "dx,dy", and the reach and the lattice that they were made for.
  let squares = new Map();
  let shownLayout = "";

  function square(dx, dy) {
    if (!dx && !dy) return element("span", {className: "piece", ariaHidden: true}, "♞");
    const onclick = () => send({"toggle move": [dx, dy], symmetric: symmetric.checked});
    // One square is a stop for the Tab key, and the arrows lead to the others.
    const tabIndex = dx === 1 && !dy ? 0 : -1;
    const target = element("button", {name: `${dx},${dy}`, ariaLabel: `${dx} across, ${dy} up`, tabIndex, onclick});
    target.classList.toggle("dark", (dx + dy) % 2 === 0);
    target.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      const [right, up] = ARROWS[event.key];
      (squares.get(`${dx + right},${dy + up}`) ?? squares.get(`${dx + 2 * right},${dy + 2 * up}`))?.focus();
    };
    squares.set(target.name, target);
    return target;
  }

  function buildBoard(reach, isHexagonal) {
    squares = new Map();
    board.classList.toggle("hexagonal", isHexagonal);
    board.replaceChildren(...range(reach).reverse().map((dy) => {
      const columns = range(reach).filter((dx) => distance([dx, dy], isHexagonal) <= reach);
      return element("div", {}, ...columns.map((dx) => square(dx, dy)));
    }));
  }

  function update({grid, path}) {
    node.hidden = !grid;
    if (!grid) return;
    const {leaps, rides, isHexagonal, isSymmetric} = grid;
    const distances = [...leaps, ...rides].map((move) => distance(move, isHexagonal));
    const reach = clamp(Math.max(...distances), LEAST_REACH, MOST_REACH);
    if (!shownLayout) symmetric.checked = isSymmetric;
    if (shownLayout !== `${reach} ${isHexagonal}`) buildBoard(reach, isHexagonal);
    shownLayout = `${reach} ${isHexagonal}`;
    board.id = `${path}:moves`;
    symmetric.id = `${path}:symmetric`;
    const moves = new Set([...leaps, ...rides].map(String));
    for (const [name, target] of squares) target.ariaPressed = moves.has(name);
    const beyond = distances.filter((each) => each > reach).length;
    const notes = [rides.length && "It also slides on along these lines.", beyond && `${beyond} moves are beyond the grid.`];
    hint.textContent = notes.filter(Boolean).join(" ");
    hint.hidden = !hint.textContent;
  }
  return {node, update};
}
