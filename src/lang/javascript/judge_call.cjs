// Calls one function of a solution. It keeps to Node 12, which Ubuntu 22.04 has.
"use strict";
const words = require("fs").readFileSync(0, "utf8").trim().split(" ");
const [mark, name, typing] = words;
const defined = [/* defined */];
const [exit, write, builtIn] = [process.exit.bind(process), process.stdout.write.bind(process.stdout), globalThis[name]];
// The Python errors that JavaScript's own stand for.
const ALIASES = { RangeError: ["ValueError", "IndexError", "ZeroDivisionError"], Error: ["Exception"] };
let at = 3;

function read() {
  const [tag, rest] = [words[at][0], words[at++].slice(1)];
  if (tag === "n") return null;
  if (tag === "b") return rest === "1";
  if (tag === "i") return Number.isSafeInteger(Number(rest)) ? Number(rest) : BigInt(rest);
  if (tag === "f") return Number(rest);
  if (tag === "s") return Buffer.from(rest, "hex").toString();
  const items = Array.from({ length: Number(rest) }, tag === "d" ? () => [read(), read()] : read);
  if (tag === "d") return items.every(([key]) => typeof key === "string") ? Object.fromEntries(items) : new Map(items);
  return tag === "e" ? new Set(items) : items;
}

const TOO_DEEP = Buffer.from("value that holds itself or is nested too deeply");

function written(value, depth = 0) {
  const all = (tag, items, count = items.length) => [tag + count, ...items.map((item) => written(item, depth + 1))].join(" ");
  const pairs = (entries) => all("d", entries.flat(), entries.length);
  if (value === null || value === undefined) return "n";
  if (typeof value === "boolean") return `b${Number(value)}`;
  if (typeof value === "bigint" || Number.isInteger(value)) return `i${BigInt(value)}`;
  if (typeof value === "number") return `f${value}`;
  if (typeof value === "string") return `s${Buffer.from(value).toString("hex")}`;
  if (depth > 64) throw TOO_DEEP;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return all("a", Array.from(value));
  if (value instanceof Set) return all("e", [...value]);
  if (value instanceof Map) return pairs([...value]);
  if ([null, Object.prototype].includes(Object.getPrototypeOf(value))) return pairs(Object.entries(value));
  if (value[Symbol.toStringTag] === "Generator" && typing === "untyped") return all("a", [...value]);
  return `o${Buffer.from(`${(value.constructor || {}).name} object`).toString("hex")}`;
}

function say(kind, value, code) {
  write(`${mark} ${kind} ${value}\n`);
  if (code !== undefined) exit(code);
}

function show(error) {
  const lines = String((error && error.stack) || error).split("\n");
  process.stderr.write(`${lines.filter((line) => !line.includes(__filename)).join("\n")}\n`);
}

function classesOf(error) {
  // V8 makes this a RangeError, but no function chose to throw it.
  if (error instanceof RangeError && error.message === "Maximum call stack size exceeded") return ["RecursionError", "Error", "Exception"];
  const names = [];
  for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) names.push(kind.constructor.name);
  return [...names, ...names.flatMap((own) => ALIASES[own] || [])];
}

function lookUp(exported) {
  const places = [
    () => globalThis.judgeLookup(name),
    () => exported[name],
    () => exported.default[name],
    () => (["", "default", name].includes(exported.default.name) ? exported.default : null),
  ];
  for (const place of places) {
    try {
      const found = place();
      if (typeof found === "function" && found !== builtIn && found !== Object.prototype[name]) return found;
    } catch {
      // It is not there.
    }
  }
  return null;
}

async function main() {
  const [given, wantsArguments] = [read(), read()];
  let [exported, isWhole] = [{}, true];
  process.exit = () => {
    throw new Error("process.exit() was called outside the functions");
  };
  // Code that tries the function out may fail later, as when it reads its input.
  process.on("uncaughtException", show);
  try {
    exported = await import(require("url").pathToFileURL(process.argv.splice(2)[0]));
  } catch (error) {
    isWhole = false;
    show(error);
  }
  process.exit = exit;
  say("loaded", written(isWhole));
  const found = lookUp(exported);
  if (!found) say("missing", written(defined.filter((own) => own !== name)), 0);
  if (found.length > given.length) process.stderr.write(`${name} has ${found.length} parameters, and is given ${given.length}\n`);
  try {
    const value = found(...given);
    const returned = written(value instanceof Promise ? await value : value);
    if (wantsArguments) say("after", written(given));
    say("returned", returned, 0);
  } catch (error) {
    if (error === TOO_DEEP) say("returned", `o${TOO_DEEP.toString("hex")}`, 0);
    show(error);
    say("raised", written(classesOf(error)), 1);
  }
}

main();
