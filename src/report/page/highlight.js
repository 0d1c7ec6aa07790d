// Colours for source. They are a guess at the language's words, and never change the text.
const KEYWORDS = new Set(`abstract and as async await bool boolean break case catch char class const continue def default
  defer del do double elif else end enum except extends false False final finally float fn for from fun func function if impl
  implements import in include int interface is lambda let long loop match mut namespace new nil None not null or package
  pass private protected pub public raise return self static struct switch template this throw throws trait true True try
  type typedef unsigned use using val var void while with yield`.split(/\s+/));
const MOST_HIGHLIGHTED = 200_000;

/** @param {string} language */
function tokenPattern(language) {
  const comment = /^(python|pypy|ruby|bash|sh|executable)/.test(language) ? /#.*/ : /^(sql|haskell)/.test(language) ? /--.*/ : /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
  const quoted = language === "rust" ? /'(?:\\.|[^'\\\n])'/ : /'(?:\\.|[^'\\\n])*'/;
  const string = String.raw`"""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"|${quoted.source}`;
  return new RegExp(String.raw`(?<comment>${comment.source})|(?<string>${string})|(?<number>\d[\w.]*)|\w+|\s+|[^]`, "gu");
}

/** @param {string} text @param {string} language @returns {(Node | string)[][]} the pieces of each line */
function highlighted(text, language) {
  const plain = text.replaceAll("\r\n", "\n").replace(/\n$/, "");
  if (plain.length > MOST_HIGHLIGHTED) return plain.split("\n").map((line) => [line]);
  /** @type {(Node | string)[][]} */
  const lines = [[]];
  for (const { 0: token, groups } of plain.matchAll(tokenPattern(language))) {
    const kind = KEYWORDS.has(token) ? "keyword" : Object.keys(groups).find((name) => groups[name]);
    token.split("\n").forEach((piece, index) => {
      if (index > 0) lines.push([]);
      lines.at(-1).push(kind ? html("code", { class: kind }, piece) : piece);
    });
  }
  return lines;
}
