import type { DataSource } from 'typeorm';
import { DAY, HOUR, SECOND } from '../../model/domain';
import { quoted } from '../../project/init/templates';
import {
  constant,
  keyOf,
  NOT_NULL,
  SYMBOL_METHODS,
  termsIn,
  unconverted,
  type BuilderCall,
  type Property,
  type DraftTerm,
} from '../path';
import type { Code, Imports } from './imports';
import { listCode } from './layout';

/** What the printers need to know of the project. */
export interface Spelling {
  readonly dataSource: DataSource;
  /** The member of an enum that a property takes for this value, if its type is an enum. */
  enumMember(property: Property, value: unknown): Code | undefined;
}

function isIdentifier(key: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(key);
}

function keyCode(key: string): string {
  return key === '__proto__' ? `[${quoted(key)}]` : isIdentifier(key) ? key : quoted(key);
}

export function memberCode(key: string | number): string {
  return typeof key === 'number' || /^\d+$/.test(key)
    ? `[${key}]`
    : isIdentifier(key)
      ? `.${key}`
      : `[${quoted(key)}]`;
}

export function objectCode(entries: readonly (readonly [string, string])[]): string {
  const properties = entries.map(([key, code]) => (key === code ? key : `${keyCode(key)}: ${code}`));
  return properties.length === 0 ? '{}' : `{${listCode(properties, ' ')}}`;
}

export function literalCode(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (value instanceof Date) return `new Date(${quoted(value.toJSON() ?? '')})`;
  if (typeof value === 'bigint') return `${value}n`;
  return typeof value === 'number' || typeof value === 'boolean' || value === null
    ? String(value)
    : 'undefined';
}

function inTemplate(text: string): string {
  return JSON.stringify(text)
    .slice(1, -1)
    .replaceAll('\\"', '"')
    .replace(/`|\$(?=\{)/g, '\\$&');
}

type Computed = Extract<
  DraftTerm,
  { kind: 'result' | 'member' | 'now' | 'later' | 'arithmetic' | 'text' | 'call' }
>;

/** Writes terms as TypeScript. Scenarios and tests differ in how they compute. */
abstract class TermPrinter {
  /** The results of searches that the code has mentioned. */
  readonly results = new Set<string>();
  readonly inputs = new Set<string>();

  constructor(
    protected readonly imports: Imports,
    protected readonly spelling: Spelling,
  ) {}

  protected abstract computed(term: Computed): string;

  entity(name: string | Function): string {
    const metadata = this.spelling.dataSource.getMetadata(name);
    return typeof metadata.target === 'string'
      ? quoted(metadata.name)
      : this.imports.loaded(metadata.target, metadata.name);
  }

  /** `property` is the one that the term is a value or a filter for. */
  print(term: DraftTerm, property?: Property): string {
    switch (term.kind) {
      case 'constant':
        if (typeof term.value === 'function') return this.entity(term.value);
        return (
          (property && this.spelling.enumMember(property, term.value)?.(this.imports)) ??
          literalCode(term.value)
        );
      case 'unknown':
        return '{}';
      case 'input':
        this.inputs.add(term.name);
        return `input.${term.name}`;
      case 'object':
        return objectCode(
          term.entries.map(([key, value]) => [
            key,
            this.print(value, property && { ...property, path: [...property.path, key] }),
          ]),
        );
      case 'array': {
        const items = `[${listCode(term.items.map((item) => this.print(item, property)))}]`;
        return term.anyOrder ? `new Set(${items})` : items;
      }
      case 'operator':
        return `${term.name.endsWith('Brackets') ? 'new ' : ''}${this.imports.from('typeorm', term.name)}(${this.list(term.args, property)})`;
      case 'chain':
        return `(builder) => builder${this.calls(term.calls)}`;
      case 'sql':
        return `(${term.parts.length > 1 ? 'column' : ''}) => \`${term.parts.map(inTemplate).join('${column}')}\``;
      default:
        if (term.kind === 'result') this.results.add(term.name);
        return this.computed(term);
    }
  }

  calls(calls: readonly BuilderCall[], separator = '', property?: Property): string {
    return calls.map(({ method, args }) => `${separator}.${method}(${this.list(args, property)})`).join('');
  }

  protected list(terms: readonly DraftTerm[], property?: Property): string {
    return terms.map((term) => this.print(term, property)).join(', ');
  }

  protected template(parts: readonly DraftTerm[]): string {
    return `\`${parts.map((part) => (part.kind === 'constant' ? inTemplate(String(part.value)) : `\${${this.print(part)}}`)).join('')}\``;
  }
}

const METHODS: Readonly<Record<string, string>> = {
  '+': 'plus',
  '-': 'minus',
  '*': 'times',
  '/': 'dividedBy',
  '%': 'modulo',
};
const UNITS = Object.entries({ days: DAY, hours: HOUR, minutes: 60n * SECOND, seconds: SECOND });

/** A number of milliseconds, as a constant times what is left of it. */
function factored(term: DraftTerm): { factor: number; rest?: DraftTerm } {
  if (term.kind === 'constant') return { factor: Number(term.value) };
  if (term.kind !== 'arithmetic' || term.op !== '*') return { factor: 1, rest: term };
  const [left, right] = [factored(term.left), factored(term.right)];
  return left.rest && right.rest
    ? { factor: 1, rest: term }
    : { factor: left.factor * right.factor, rest: left.rest ?? right.rest };
}

export class ScenarioPrinter extends TermPrinter {
  /** What the method takes from its `Path`, besides `input`. */
  readonly helpers = new Set<string>();

  helper(name: string): string {
    this.helpers.add(name);
    return name;
  }

  override print(term: DraftTerm, property?: Property): string {
    const isMixed =
      term.kind === 'operator' &&
      term.name === 'Between' &&
      termsIn(term)
        .slice(1)
        .some(({ kind }) => kind !== 'constant');
    if (isMixed)
      return `${this.imports.from('typeorm', 'Between')}(${term.args.map((end) => this.symbol(end)).join(', ')})`;
    return super.print(unconverted(term), property);
  }

  private symbol(term: DraftTerm): string {
    return unconverted(term).kind === 'constant'
      ? `${this.helper('constant')}(${this.print(term)})`
      : this.print(term);
  }

  protected computed(term: Computed): string {
    switch (term.kind) {
      case 'result':
        return term.name;
      case 'member':
        return (
          this.print(term.of) +
          (term.nullable && typeof term.key === 'number' ? `[${term.key}]!` : memberCode(term.key))
        );
      case 'now':
        return this.helper('now');
      case 'later': {
        const { factor, rest } = factored(term.by);
        const [unit, size] = UNITS.find(([, each]) => factor % Number(each) === 0) ?? ['seconds', SECOND];
        const times = constant(Math.abs(factor) / Number(size));
        const amount: DraftTerm = !rest
          ? times
          : Math.abs(factor) === Number(size)
            ? rest
            : { kind: 'arithmetic', op: '*', left: rest, right: times };
        return `${this.symbol(term.time)}.${factor < 0 ? 'minus' : 'plus'}({ ${unit}: ${this.print(amount)} })`;
      }
      case 'arithmetic':
        return `${this.symbol(term.left)}.${METHODS[term.op]}(${this.print(term.right)})`;
      case 'text':
        return this.helper('text') + this.template(term.parts);
      case 'call':
        return `${this.symbol(term.self ?? constant(''))}.${SYMBOL_METHODS[term.name]}()`;
    }
  }
}

export class TestPrinter extends TermPrinter {
  override print(term: DraftTerm, property?: Property): string {
    return keyOf(term) === keyOf(NOT_NULL)
      ? '(value: unknown) => value !== null'
      : super.print(term, property);
  }

  private operand(term: DraftTerm): string {
    return term.kind === 'arithmetic' ? `(${this.print(term)})` : this.print(term);
  }

  /** A time in milliseconds. */
  private instant(term: DraftTerm): string {
    if (term.kind === 'now') return 'Date.now()';
    if (term.kind !== 'later') return `Number(${this.print(term)})`;
    const isBack = term.by.kind === 'constant' && Number(term.by.value) < 0;
    return `${this.instant(term.time)} ${isBack ? `- ${-factored(term.by).factor}` : `+ ${this.operand(term.by)}`}`;
  }

  protected computed(term: Computed): string {
    switch (term.kind) {
      case 'result':
        return `rows.${term.name}${term.nullable ? '!' : ''}`;
      case 'member':
        return `${this.print(term.of)}${memberCode(term.key)}${term.nullable ? '!' : ''}`;
      case 'now':
      case 'later':
        return `new Date(${this.instant(term)})`;
      case 'arithmetic':
        return `${this.operand(term.left)} ${term.op} ${this.operand(term.right)}`;
      case 'text':
        return this.template(term.parts);
      case 'call':
        if (!term.self) return `${term.name}(${this.list(term.args)})`;
        return `${term.self.kind === 'constant' ? `(${this.print(term.self)})` : this.operand(term.self)}.${term.name}${term.name === 'length' ? '' : `(${this.list(term.args)})`}`;
    }
  }
}
