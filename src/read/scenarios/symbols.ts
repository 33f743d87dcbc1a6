import { callerPlace } from '../../../decorators/place';
import { LIMITS } from '../../model/limits';
import { InputError, type Place } from '../../model/problem';
import { TOO_DEEP } from '../sql/parse';
import { didYouMean } from '../suggest';
import { describeTerm } from './describe';
import { copyWith, Unknown, type ScenarioTerm } from './written';
import type { ColumnMetadata } from '../entities/entities';

/** One occasion on which a scenario got hold of a symbol. */
export interface Read {
  readonly term: ScenarioTerm;
  readonly place: Place;
  /** Shared by the paths of a flow that make this same read. */
  readonly usage: { used: boolean };
}

/** Notes a read, so that one that is never used can be reported. */
export type NoteRead = (term: ScenarioTerm, place: Place) => Read;

/** Properties that runtimes, loggers and TypeORM look for on any object. */
export const PROBED = new Set(['then', 'toJSON', '@instanceof', 'constructor', 'inspect', 'asymmetricMatch']);

const OPERATORS = { plus: '+', minus: '-', times: '*', dividedBy: '/', modulo: '%' } as const;
const FUNCTIONS = ['lower', 'upper', 'length', 'orElse'] as const;
const METHODS = [...Object.keys(OPERATORS), ...FUNCTIONS];

const reads = new WeakMap<object, Read>();
const depths = new WeakMap<ScenarioTerm, number>();

export function mistakeAt(place: Place, cause: string, fix?: string): InputError {
  return new InputError([{ place, cause, fix }]);
}

/** Makes `holder` stand for what was read. */
export function standIn<Holder extends object>(holder: Holder, read: Read): Holder {
  reads.set(holder, read);
  return holder;
}

/** A copy that later changes cannot reach, with an `Unknown` for each symbol and row. Those count as used. */
export function snapshot(value: unknown): unknown {
  return copyWith(value, (part) => {
    const read = reads.get(part as object);
    if (!read) return undefined;
    read.usage.used = true;
    return { value: new Unknown(read.term) };
  });
}

/** What JavaScript calls when an operator or a template string wants the value. */
export function conversionTrap(term: ScenarioTerm): (hint: string) => never {
  return function trap(hint) {
    const name = describeTerm(term);
    const inText = `text\`…\${${name}}…\``;
    const [use, fix] =
      hint === 'string'
        ? ['go into a template string', `Write ${inText}. In SQL, pass it as a named parameter.`]
        : hint === 'number'
          ? [
              'be used with <, >, -, * or /',
              `Write when(${name}, MoreThan(…)) or guard(${name}, LessThan(…)), and ${name}.minus(…) to compute.`,
            ]
          : ['be used with + or ==', `Write ${name}.plus(…), ${inText} or when(${name}, …).`];
    throw mistakeAt(callerPlace(trap), `${name} has no value yet, so it cannot ${use}`, fix);
  };
}

function derivation(method: string): ((operands: readonly unknown[]) => ScenarioTerm) | undefined {
  const kind = FUNCTIONS.find((name) => name === method);
  if (kind) return (operands) => ({ kind, operands });
  if (!Object.hasOwn(OPERATORS, method)) return undefined;
  return (operands) => ({ kind: 'arithmetic', op: OPERATORS[method as keyof typeof OPERATORS], operands });
}

function holdsDocument({ type, isArray }: ColumnMetadata): boolean {
  return isArray || ['json', 'jsonb', 'simple-json', 'simple-array'].includes(String(type));
}

/** The run-time side of `Symbolic`. */
export function symbolFor(read: Read, reader: NoteRead): object {
  function get(_: object, key: string | symbol): unknown {
    if (key === Symbol.toPrimitive) return conversionTrap(read.term);
    if (typeof key === 'symbol' || PROBED.has(key)) return undefined;
    const derive = derivation(key);
    const { term } = read;
    if (!derive && term.kind === 'field' && holdsDocument(term.column)) {
      read.usage.used = true;
      const path = [...(term.path ?? []), /^\d+$/.test(key) ? Number(key) : key];
      return symbolFor(reader({ ...term, path }, callerPlace(get)), reader);
    }
    if (!derive) {
      const fix =
        didYouMean(key, METHODS) ?? `A symbol has ${METHODS.join(', ')}. Test it with when or guard.`;
      throw mistakeAt(callerPlace(get), `${describeTerm(read.term)} has no value yet, and so no ${key}`, fix);
    }
    return function method(...others: unknown[]) {
      const [operands, place] = [[symbol, ...others].map(snapshot), callerPlace(method)];
      const derived = derive(operands);
      const depth =
        1 + Math.max(...operands.map((each) => (each instanceof Unknown && depths.get(each.term)) || 0));
      if (depth > LIMITS.expressionDepth) throw mistakeAt(place, TOO_DEEP);
      depths.set(derived, depth);
      return symbolFor(reader(derived, place), reader);
    };
  }
  const symbol: object = standIn(new Proxy({}, { get }), read);
  return symbol;
}

/** A scenario's inputs by property. */
export interface InputNames {
  /** The properties that are known before any is read. */
  readonly declared: readonly string[];
  /** The input's name, or the names of a list's items. Undefined if the scenario has no input class. */
  of(property: string): string | readonly string[] | undefined;
}

/** The run-time side of `Symbols`. */
export function symbolsFor(inputs: InputNames, reader: NoteRead): object {
  function get(_: object, key: string | symbol): unknown {
    if (key === Symbol.toPrimitive) return conversionTrap({ kind: 'input', name: '…' });
    if (typeof key === 'symbol' || (PROBED.has(key) && !inputs.declared.includes(key))) return undefined;
    const [names, place] = [inputs.of(key), callerPlace(get)];
    if (typeof names === 'string') return symbolFor(reader({ kind: 'input', name: names }, place), reader);
    if (!names)
      throw mistakeAt(
        place,
        `There is no input "${key}"`,
        'Name its class in @Scenario({ input }). A case with inputs needs a scenario class.',
      );
    return names.map((name) =>
      symbolFor({ term: { kind: 'input', name }, place, usage: { used: true } }, reader),
    );
  }
  return new Proxy(Object.fromEntries(inputs.declared.map((name) => [name, undefined])), { get });
}
