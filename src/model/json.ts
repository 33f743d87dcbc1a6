import { isDeepStrictEqual } from 'node:util';
import type { Plain } from './domain';

/** The keys and the positions that lead to a part of a document. */
export type JsonPath = readonly (string | number)[];

type JsonObject = Readonly<Record<string, Plain>>;

const isList = (value: Plain | undefined): value is readonly Plain[] => Array.isArray(value);

function isObject(value: Plain | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !isList(value);
}

const STEP = /\.("(?:[^"\\]|\\["\\])*")|\.([^.["*]+)|\[(\d{1,4})\]/gy;

/** Reads `$.plan.limits[0]`. Undefined for anything but keys and positions. */
export function parsePath(text: string): JsonPath | undefined {
  const steps = [...text.slice(1).matchAll(STEP)];
  if (`$${steps.map(([step]) => step).join('')}` !== text) return undefined;
  return steps.map(([, quoted, bare, position]) =>
    quoted ? quoted.slice(1, -1).replace(/\\(.)/g, '$1') : (bare ?? Number(position)),
  );
}

/** In a spelling that all three databases read. */
export function pathText(path: JsonPath): string {
  const spell = (step: string | number): string =>
    typeof step === 'number' ? `[${step}]` : `."${step.replace(/["\\]/g, '\\$&')}"`;
  return `$${path.map(spell).join('')}`;
}

function childOf(value: Plain | undefined, step: string | number): Plain | undefined {
  if (typeof step === 'number') return isList(value) ? value[step] : undefined;
  return isObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

/** Undefined if the document has nothing there. */
export function valueAt(document: Plain, path: JsonPath): Plain | undefined {
  return path.reduce<Plain | undefined>(childOf, document);
}

/** A copy of the document with the value at the path, or with nothing there. The rest stays as it is. */
export function withValueAt(
  document: Plain | undefined,
  [step, ...rest]: JsonPath,
  value: Plain | undefined,
): Plain | undefined {
  if (step === undefined) return value;
  const child = withValueAt(childOf(document, step), rest, value);
  if (typeof step === 'string') {
    const entries = Object.entries({ ...(isObject(document) && document), [step]: child });
    return Object.fromEntries(entries.filter(([, each]) => each !== undefined)) as JsonObject;
  }
  const items = isList(document) ? document : [];
  if (child === undefined) return items.slice(0, step);
  const length = Math.max(items.length, step + 1);
  return Array.from({ length }, (_, at) => (at === step ? child : (items[at] ?? child)));
}

/** PostgreSQL's `@>`, for documents and for arrays. */
export function contains(whole: Plain | undefined, part: Plain): boolean {
  if (isList(part)) return isList(whole) && part.every((item) => whole.some((own) => contains(own, item)));
  if (!isObject(part)) return isDeepStrictEqual(whole, part);
  return isObject(whole) && Object.entries(part).every(([key, item]) => contains(childOf(whole, key), item));
}

/** The document with as little added as makes it contain the part. */
export function including(whole: Plain | undefined, part: Plain): Plain {
  if (isList(part)) {
    const items = isList(whole) ? whole : [];
    return [...items, ...part.filter((item) => !contains(items, [item]))];
  }
  if (!isObject(part)) return part;
  const added = Object.entries(part).map(([key, item]) => [key, including(childOf(whole, key), item)]);
  return { ...(isObject(whole) && whole), ...(Object.fromEntries(added) as JsonObject) };
}

/** The document changed so that it no longer contains the part, if that has anything in it. */
export function excluding(whole: Plain | undefined, part: Plain): Plain | undefined {
  if (isList(part) && isList(whole)) return whole.filter((own) => !part.some((item) => contains(own, item)));
  const [first] = isObject(part) ? Object.entries(part) : [];
  if (!first) return typeof whole === 'boolean' ? !whole : undefined;
  return withValueAt(whole, [first[0]], excluding(childOf(whole, first[0]), first[1]));
}
