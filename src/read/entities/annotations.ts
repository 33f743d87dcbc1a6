import type { Annotation } from '../../model/hints';
import type { Place } from '../../model/problem';
import { inside, SourceFiles, stringIn, type Declared, type SourceFile, type Token } from './source-files';

type Member = string | number;

export type { Annotation };

const NAMED = new Map<string, unknown>(
  Object.entries({ string: String, number: Number, bigint: BigInt, boolean: Boolean, Date }),
)
  .set('true', Boolean)
  .set('false', Boolean);

const MODIFIERS = /^(public|private|protected|readonly|declare|override)$/;

/** Aliases may refer to each other, and so may classes of one name in different files. */
const MOST_HOPS = 16;

function literalIn(text: string): Member | undefined {
  return stringIn(text) ?? (Number.isFinite(Number(text)) && text !== '' ? Number(text) : undefined);
}

function ofMembers(members: readonly (Member | undefined)[]): Annotation {
  if (members.length === 0) return {};
  if (members.every((each) => typeof each === 'string')) return { type: String, members };
  return members.every((each) => typeof each === 'number') ? { type: Number, members } : {};
}

/** The parts between the separators that are outside all brackets. */
function split(tokens: readonly Token[], separator: string): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === separator && token.depth === tokens[0]?.depth) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}

/** The type or the value that follows the `:` or the `=` at `at`. Without a semicolon, it ends with its line. */
function after(tokens: readonly Token[], at: number): Token[] {
  const depth = tokens[at]?.depth ?? 0;
  const end = tokens.findIndex((token, index) => {
    const before = tokens[index - 1];
    if (index <= at + 1 || !before || token.depth > depth) return false;
    const goesOn = /^[|&]$/.test(before.text) || /^[|&)\]}]$/.test(token.text);
    return token.depth < depth || /^[;,=]$/.test(token.text) || (token.line > before.line && !goesOn);
  });
  return tokens.slice(at + 1, end < 0 ? undefined : end);
}

function bodyOf({ file: { tokens }, at }: Declared): { head: Token[]; body: Token[] } {
  const depth = tokens[at]?.depth;
  const open = tokens.findIndex((token, index) => index > at && token.text === '{' && token.depth === depth);
  return { head: tokens.slice(at + 1, Math.max(open, at)), body: inside(tokens, open) };
}

/** The properties of all the object types. */
function merged(parts: readonly Annotation[]): Annotation {
  if (!parts.some(({ properties }) => properties)) return parts[0] ?? {};
  return { type: Object, properties: new Map(parts.flatMap(({ properties = [] }) => [...properties])) };
}

/** All of an enum's values, or that of one member. */
function ofEnum(declared: Declared, only?: string): Annotation {
  let previous: Member | undefined = -1;
  const members = split(bodyOf(declared).body, ',').flatMap(([name, equals, value, more]) => {
    if (equals) previous = more ? undefined : literalIn(value?.text ?? '');
    else previous = typeof previous === 'number' ? previous + 1 : undefined;
    return only === undefined || name?.text === only ? [previous] : [];
  });
  return ofMembers(members);
}

/** The position of the `:` or the `=` after the name of a field, or of a constructor's parameter property. */
function positionOf(property: string, body: readonly Token[]): number {
  return body.findIndex(({ text, depth }, at) => {
    const named = at - (/^[!?]$/.test(body[at - 1]?.text ?? '') ? 2 : 1);
    if ((text !== ':' && text !== '=') || body[named]?.text !== property) return false;
    const before = body[named - 1]?.text ?? '';
    return depth === body[0]?.depth
      ? !/^(static|[.:?])$/.test(before)
      : MODIFIERS.test(before) && isParameter(body, at);
  });
}

function isParameter(body: readonly Token[], at: number): boolean {
  const open = body.findLastIndex(({ depth }, index) => index < at && depth < (body[at]?.depth ?? 0));
  return body[open - 1]?.text === 'constructor';
}

const OBJECT: Annotation = { type: Object, properties: new Map() };

/** Generic types whose values may be empty objects. */
const MAY_BE_EMPTY = /^(Record|Partial|DeepPartial)$/;

/** Reads the types of a class's properties, starting from a file that declares or uses the class. */
export class Annotations {
  /** The types that are being read, since one may hold itself. */
  private readonly open = new Set<string>();

  constructor(
    private readonly className: string,
    private readonly usedAt: Place,
    private readonly files = new SourceFiles(),
  ) {}

  /** Undefined if the property is not found, or its type is not understood. */
  of(property: string): Annotation | undefined {
    const { file, line } = this.usedAt;
    let declared =
      file === undefined ? undefined : this.files.find(this.className, this.files.open(file), line);
    for (let hops = 0; declared?.keyword === 'class' && hops < MOST_HOPS; hops++) {
      const { head, body } = bodyOf(declared);
      const at = positionOf(property, body);
      if (at >= 0) {
        const tokens = after(body, at);
        const found = body[at]?.text === ':' ? this.ofType(tokens, declared.file, 0) : ofValue(tokens);
        return found.type || found.list ? found : undefined;
      }
      const base = head.find((_, index) => head[index - 1]?.text === 'extends');
      declared = base && this.files.find(base.text, declared.file, base.line);
    }
    return undefined;
  }

  private ofType(tokens: readonly Token[], file: SourceFile, hops: number): Annotation {
    const parts = split(tokens, '|')
      .filter(([first, second]) => second || !/^(null|undefined)$/.test(first?.text ?? ''))
      .map((part) => this.ofPart(part, file, hops));
    const [first = {}] = parts;
    // Any one alternative of a union of objects is a value of it.
    if (first.properties) return first;
    if (parts.some(({ type, list }) => type !== first.type || list !== first.list)) return {};
    const isClosed = parts.length > 0 && parts.every(({ members }) => members);
    return { ...first, members: isClosed ? parts.flatMap(({ members = [] }) => members) : undefined };
  }

  private ofPart(tokens: readonly Token[], file: SourceFile, hops: number): Annotation {
    const both = split(tokens, '&');
    if (both.length > 1) return merged(both.map((each) => this.ofPart(each, file, hops)));
    const texts = tokens.map(({ text }) => text);
    const [first = ''] = texts;
    const part = (from: number, to?: number): Annotation => this.ofType(tokens.slice(from, to), file, hops);
    if (first === 'readonly') return part(1);
    if (texts.slice(-2).join('') === '[]') return { ...part(0, -2), list: true };
    if (/^(Readonly)?Array$/.test(first) && texts.at(-1) === '>') return { ...part(2, -1), list: true };
    if (first === '(' && texts.at(-1) === ')') return part(1, -1);
    if (first === '{') return this.ofObject(inside(tokens, 0), file, hops);
    if (MAY_BE_EMPTY.test(first) && texts[1] === '<') return OBJECT;
    if (texts.includes('typeof')) return this.ofConstant(tokens, file);
    if (texts.length === 1 && NAMED.has(first)) return { type: NAMED.get(first) };
    if (texts.length === 1 && literalIn(first) !== undefined) return ofMembers([literalIn(first)]);
    const declared = hops < MOST_HOPS ? this.files.find(first, file, tokens[0]?.line) : undefined;
    if (declared?.keyword === 'enum') return ofEnum(declared, texts[1] === '.' ? texts[2] : undefined);
    return declared && texts.length === 1 ? this.ofDeclared(declared, hops + 1) : {};
  }

  private ofDeclared(declared: Declared, hops: number): Annotation {
    const { file, keyword, at } = declared;
    const key = `${at} ${file.path}`;
    if (this.open.has(key)) return {};
    this.open.add(key);
    const found =
      keyword === 'type'
        ? this.ofType(after(file.tokens, at + 1), file, hops)
        : this.ofInterface(declared, hops);
    this.open.delete(key);
    return found;
  }

  /** An interface or a class, with what it extends. */
  private ofInterface(declared: Declared, hops: number): Annotation {
    const { head, body } = bodyOf(declared);
    const bases = head[0]?.text === 'extends' ? split(head.slice(1), ',') : [];
    const parts = bases.map((base) => this.ofPart(base, declared.file, hops));
    return merged([...parts, this.ofObject(body, declared.file, hops)]);
  }

  private ofObject(body: readonly Token[], file: SourceFile, hops: number): Annotation {
    const properties = body.flatMap(({ text, depth }, at) => {
      const name = body[at - (body[at - 1]?.text === '!' ? 2 : 1)]?.text ?? '';
      const isRequired = text === ':' && depth === body[0]?.depth && /^[\p{L}\w$'"]/u.test(name);
      return isRequired
        ? [[stringIn(name) ?? name, this.ofType(after(body, at), file, hops + 1)] as const]
        : [];
    });
    return { type: Object, properties: new Map(properties) };
  }

  /** `(typeof ROLES)[number]`, `keyof typeof ROLES` or `(typeof ROLES)[keyof typeof ROLES]`, for a constant of literals. */
  private ofConstant(tokens: readonly Token[], file: SourceFile): Annotation {
    const name = tokens[tokens.findIndex(({ text }) => text === 'typeof') + 1];
    const declared = name && this.files.find(name.text, file, name.line, true);
    if (!declared) return {};
    const items = split(inside(declared.file.tokens, declared.at + 2), ',');
    const wantsKeys = tokens[0]?.text === 'keyof';
    const texts = items.map((item) => (wantsKeys ? item[0] : item.at(-1))?.text ?? '');
    return ofMembers(texts.map((text) => literalIn(text) ?? (wantsKeys ? text : undefined)));
  }
}

/** The type of an initial value, such as `page = 1`. */
function ofValue(tokens: readonly Token[]): Annotation {
  const [first = '', second] = tokens.map(({ text }) => text);
  if (first === 'new') return second === 'Date' ? { type: Date } : {};
  return second === undefined ? { type: ofMembers([literalIn(first)]).type ?? NAMED.get(first) } : {};
}
