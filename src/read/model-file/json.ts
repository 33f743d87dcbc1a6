import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { printParseErrorCode, visit } from 'jsonc-parser';
import { LIMITS } from '../../model/limits';
import { formatDecimal, parseDecimal } from '../../model/plain';
import { InputError, type Place, type Problem } from '../../model/problem';

export type Path = readonly PropertyKey[];

/** A JSON file whose every value has a place. Read its objects with `entriesOf`. */
export interface JsonFile {
  /** A number that a double would round is a string here. */
  readonly value: unknown;
  readonly place: (path: Path) => Place;
  /** Keys that an object has twice. */
  readonly duplicates: readonly Problem[];
}

type Container = Record<PropertyKey, unknown>;

const DEEPEST = 100;
/** Stands for the key `__proto__`, which zod would pass over. */
const PROTO = '\0__proto__';

const SYNTAX_FIXES: Readonly<Record<string, string>> = {
  InvalidSymbol: 'Keys and strings take double quotes.',
  PropertyNameExpected: 'A key in double quotes must follow { or a comma.',
  ValueExpected: 'A value must follow a colon or a comma.',
  InvalidCommentToken: 'JSON has no comments. Use a "description".',
  UnexpectedEndOfString: 'A string must end on the line where it starts.',
  InvalidEscapeCharacter: 'Write a backslash twice.',
};

export function nameOf(key: PropertyKey): string {
  return key === PROTO ? '__proto__' : String(key);
}

/** An object's entries, each with its name and the key by which a `Path` finds it. */
export function entriesOf<Item>(
  record: Readonly<Record<string, Item>> = {},
): { name: string; key: string; item: Item }[] {
  return Object.entries(record).map(([key, item]) => ({ name: nameOf(key), key, item }));
}

function describePath(path: Path): string | undefined {
  const steps = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[\w$]+$/.test(nameOf(key)) ? `.${nameOf(key)}` : `[${JSON.stringify(key)}]`;
  });
  return steps.join('').replace(/^\./, '') || undefined;
}

function exactly(number: number, written: string): number | string {
  const spell = (text: string): string | undefined => {
    const read = parseDecimal(text);
    return read && formatDecimal(read.value, read.scale);
  };
  return String(number) === written || spell(String(number)) === spell(written) ? number : written;
}

export function parseJson(text: string, file: string): JsonFile {
  const root: Container = {};
  const lines = new Map<unknown, Map<PropertyKey, number>>();
  const open: { container: Container; key: PropertyKey }[] = [];
  const duplicates: Problem[] = [];
  let current: (typeof open)[number] = { container: root, key: 0 };

  const add = (value: unknown, line: number): void => {
    const { container } = current;
    if (Array.isArray(container)) current.key = container.length;
    container[current.key] = value;
    lines.get(container)?.set(current.key, line + 1);
  };
  const begin = (container: object, line: number): void => {
    if (open.length > DEEPEST)
      throw new InputError([
        {
          place: { file, line: line + 1 },
          cause: `The JSON is nested more than ${DEEPEST} deep, which is the limit`,
        },
      ]);
    add(container, line);
    lines.set(container, new Map());
    open.push(current);
    current = { container: container as Container, key: 0 };
  };
  const end = (): void => {
    current = open.pop() ?? current;
  };
  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => begin({}, line),
      onArrayBegin: (_offset, _length, line) => begin([], line),
      onObjectEnd: end,
      onArrayEnd: end,
      onLiteralValue: (value: unknown, offset, length, line) =>
        add(typeof value === 'number' ? exactly(value, text.slice(offset, offset + length)) : value, line),
      onObjectProperty: (name, _offset, _length, line, _character, path) => {
        current.key = name === '__proto__' ? PROTO : name;
        if (!Object.hasOwn(current.container, current.key)) return;
        const place = { file, line: line + 1, path: describePath(path()) };
        duplicates.push({ place, cause: `The key "${name}" appears twice`, fix: 'Rename or remove one.' });
      },
      onError: (code, _offset, _length, line, character) => {
        const name = printParseErrorCode(code);
        const cause = `The file is not valid JSON: ${name.replace(/\B[A-Z]/g, ' $&').toLowerCase()} at column ${character + 1}`;
        throw new InputError([{ place: { file, line: line + 1 }, cause, fix: SYNTAX_FIXES[name] }]);
      },
    },
    { disallowComments: true },
  );

  const place = (path: Path): Place => {
    let [value, line] = [root[0], 1];
    for (const key of path) {
      line = lines.get(value)?.get(key) ?? line;
      value = (value as Container | null | undefined)?.[key];
    }
    return { file, line, path: describePath(path) };
  };
  return { value: root[0], place, duplicates };
}

/** Throws `InputError`. */
export async function readText(file: string): Promise<string> {
  const refusal = (cause: string, fix?: string): InputError =>
    new InputError([{ place: { file }, cause, fix }]);
  const unreadable = (error: Error): never => {
    throw refusal(`The file cannot be read: ${error.message}`);
  };
  const { size } = await stat(file).catch(unreadable);
  if (size > LIMITS.fileBytes)
    throw refusal(
      `The file is larger than ${LIMITS.fileBytes / 2 ** 20} MB, which is the limit`,
      'Split it into several.',
    );
  const bytes = await readFile(file).catch(unreadable);
  if (!isUtf8(bytes)) throw refusal('The file is not UTF-8', 'Save it as UTF-8.');
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === '') throw refusal('The file is empty');
  return text;
}
