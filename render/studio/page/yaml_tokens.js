// Splits YAML into tokens, for colouring and completion. It accepts any text, since a scene is
// seldom valid while it is being typed. The server alone decides what the text means.
//
// A token is {type, text, column}. A line's tokens joined together are that line.

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"?|'(?:[^']|'')*'?`;
// A plain scalar ends at ": " or " #". Inside brackets it also ends at a comma or a bracket.
const PLAIN_IN_BLOCK = /(?:[^\s:]|:(?=\S)|\s+(?=[^\s#:]))+/y;
const PLAIN_IN_FLOW = /(?:[^\s:,[\]{}]|:(?=[^\s,[\]{}])|\s+(?=[^\s#:,[\]{}]))+/y;
// The first that matches gives a token its type.
const PATTERNS = {
  space: /\s+/y,
  comment: /#.*/y,
  dash: /-(?=\s|$)/y,
  open: /[[{]/y,
  close: /[\]}]/y,
  comma: /,/y,
  colon: /:/y,
  anchor: /[&*!][^\s,[\]{}]*/y,
  block: /[|>][-+\d]*(?=\s|$)/y,
  string: new RegExp(QUOTED, "y"),
};
const NUMBER = /^[-+]?\.?\d[\d_.]*(e[-+]?\d+)?[a-z%°]{0,4}$/i;
const CONSTANT = /^(true|false|null|none|auto|~)$/;
// A longer line is left as one token.
const LONGEST_LINE = 4000;

// Returns the number of spaces at the start of a line.
export const indentOf = (line) => line.match(/^ */)[0].length;

function matchAt(pattern, line, column) {
  pattern.lastIndex = column;
  return pattern.exec(line)?.[0];
}

function tokenAt(line, column, isInFlow) {
  for (const [type, pattern] of Object.entries(PATTERNS)) {
    const text = matchAt(pattern, line, column);
    if (text) return {type, text, column};
  }
  const text = matchAt(isInFlow ? PLAIN_IN_FLOW : PLAIN_IN_BLOCK, line, column);
  return {type: NUMBER.test(text) || CONSTANT.test(text) ? "constant" : "word", text, column};
}

// Returns a list of tokens for each line of a text.
export function tokenize(text) {
  // How many brackets are open.
  let depth = 0;
  // Lines that are indented further than this are the text of a scalar that began with | or >.
  let blockIndent = Infinity;
  return text.split("\n").map((line) => {
    if (!line.trim() || indentOf(line) > blockIndent || line.length > LONGEST_LINE) {
      return [{type: line.trim() ? "string" : "space", text: line, column: 0}];
    }
    blockIndent = Infinity;
    // A bracket that was never closed must not spoil the rest of the scene.
    if (/^\w+:/.test(line)) depth = 0;
    const tokens = [];
    for (let column = 0; column < line.length; column += tokens.at(-1).text.length) {
      const token = tokenAt(line, column, depth > 0);
      if (token.type === "open") depth += 1;
      if (token.type === "close") depth = Math.max(0, depth - 1);
      if (token.type === "block") blockIndent = tokens.findLast(({type}) => type === "key")?.column ?? indentOf(line);
      if (token.type === "colon") markKey(tokens);
      tokens.push(token);
    }
    return tokens;
  });
}

// Marks the scalar before a colon as a key.
function markKey(tokens) {
  const last = tokens.findLast(({type}) => type !== "space");
  if (["word", "constant", "string"].includes(last?.type)) last.type = "key";
}
