import { notesOf } from '../../../decorators/properties';
import type { Input } from '../../model/case';
import type { Field, Plain } from '../../model/domain';
import type { Expr } from '../../model/expression';
import { entry } from '../../model/memo';
import { InputError, type Problem } from '../../model/problem';
import { inputRef } from '../typing';
import { clockConditions } from './clock-bounds';
import { plainToStored } from './conversion';
import { declarationOf, type Declaration } from './declaration';
import { fieldOf } from './field';
import { noFindings } from './findings';
import { hasAny, kindOf, valuesFor } from './input-values';
import { locate } from './places';
import { DIRECT } from './transformer';
import { unjudgedWarnings, validatedProperties } from './validators';

/** A property of an input class. For a list, all but `list` speaks of one item. */
export interface InputProperty {
  readonly name: string;
  /** For an array: how many items it may have. */
  readonly list?: { readonly min: number; readonly max: number };
  /** It has `@IsOptional`. */
  readonly optional: boolean;
  /** Its decorators or its TypeScript type say what kind of value it holds. */
  readonly typed: boolean;
  /** Names the validators that cannot be applied. */
  readonly warnings: readonly Problem[];
  /**
   * The input, named `name` by default. `met` is the column that it is compared with: the input takes its type
   * from it where the class leaves that open. Throws `InputError` if the property's decorators contradict each other.
   */
  input(met?: Field, name?: string): Input;
  /** What the input must also satisfy: bounds that move with the clock. */
  conditions(input: Input): { condition: Expr; text: string }[];
  /** The value as the application takes it. */
  toProperty(plain: Plain, input: Input): unknown;
}

export interface InputClass {
  /** Those with a decorator. TypeScript leaves no trace of the others. */
  readonly properties: readonly InputProperty[];
  /** Any property, with or without decorators. */
  property(name: string): InputProperty;
}

function listOf({ requirements, designType }: Declaration): InputProperty['list'] {
  if (designType !== Array && !requirements.some(({ name, each }) => each || /^(isArray|array)/.test(name)))
    return undefined;
  const sizes = (wanted: string): number[] =>
    requirements.filter(({ name }) => name === wanted).map(({ args }) => Number(args[0] ?? 1));
  return {
    min: Math.max(0, ...sizes('arrayMinSize'), ...sizes('arrayNotEmpty')),
    max: Math.min(Infinity, ...sizes('arrayMaxSize')),
  };
}

function readProperty(target: Function, property: string, place: Input['place']): InputProperty {
  const declaration = declarationOf(target, property);
  const { designType, optional } = declaration;
  const list = listOf(declaration);
  const requirements = declaration.requirements
    .filter(({ each, passes }) => !list || each || !passes)
    .map((each) => ({ ...each, each: false }));
  const kind = kindOf(requirements, designType);
  const asText =
    designType === String ||
    hasAny(requirements, /^(isString|isDateString|isIso8601|isNumberString|isDecimal)$/);
  return {
    name: property,
    list,
    optional,
    typed: kind !== undefined,
    warnings: unjudgedWarnings(declaration, place),
    input(met, name = property) {
      const findings = noFindings();
      const subject = {
        name,
        values: valuesFor(kind, requirements, met),
        nullable: optional && !list,
        conversion: DIRECT,
        place,
      };
      const input = fieldOf(subject, requirements, findings);
      if (findings.mistakes.length > 0) throw new InputError(findings.mistakes);
      return input;
    },
    conditions: (input) => clockConditions(requirements, inputRef(input)),
    toProperty(plain, { domain }) {
      if (plain === null) return undefined;
      if (typeof plain === 'object') return plain;
      if (asText) return String(plain);
      if (designType === BigInt) return BigInt(plain);
      // A day as a Date is local midnight, which TypeORM reads as that day in any time zone.
      if (domain.kind === 'date' && kind === 'time') return new Date(`${plain}T00:00`);
      const exact = domain.kind === 'number' && Math.abs(Number(plain)) > Number.MAX_SAFE_INTEGER;
      return plainToStored(plain, domain, exact);
    },
  };
}

/** Reads a DTO: its properties' TypeScript types, class-validator's decorators and ours. */
export function readInputClass(target: Function): InputClass {
  const known = new Map<string, InputProperty>();
  const property = (name: string): InputProperty =>
    entry(known, name, () =>
      readProperty(target, name, locate(target, `${target.name}.${name}`, { property: name })),
    );
  const names = new Set([...validatedProperties(target), ...notesOf(target).map((note) => note.property)]);
  return { properties: [...names].map(property), property };
}
