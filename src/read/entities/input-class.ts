import { notesOf } from '../../../decorators/properties';
import type { Input } from '../../model/case';
import type { Field, Plain } from '../../model/domain';
import type { Expr } from '../../model/expression';
import { withHints } from '../../model/hints';
import { entry } from '../../model/memo';
import { InputError, type Place, type Problem } from '../../model/problem';
import { inputRef } from '../typing';
import { Annotations, type Annotation } from './annotations';
import { clockConditions } from './clock-bounds';
import { conditionalHint } from './conditional';
import { plainToStored } from './conversion';
import { declarationOf, type Declaration } from './declaration';
import { fieldOf } from './field';
import { noFindings } from './findings';
import { annotatedValues, hasAny, kindOf, valuesFor } from './input-values';
import { locate } from './places';
import type { Requirement } from './requirement';
import { DIRECT } from './transformer';
import type { ValidatorSwitches } from './validator-switches';
import { unjudgedWarnings, validatedProperties } from './validators';

/** A property of an input class. For a list, all but `list` speaks of one item. */
export interface InputProperty {
  readonly name: string;
  /** For an array: how many items it may have. */
  readonly list?: { readonly min: number; readonly max: number };
  /** It has `@IsOptional`. */
  readonly optional: boolean;
  /** Its decorators, or the type that TypeScript recorded with them, say what kind of value it holds. */
  readonly typed: boolean;
  /** For a property that is not `typed`: what its source or its initial value says that it holds. */
  readonly annotated?: Annotation['type'];
  readonly asFirstRead: boolean;
  /** Names the validators that cannot be applied to any value. */
  readonly warnings: readonly Problem[];
  /** Names the validators that were left out of an input that `input` gave, or of a copy of one. */
  warningsFor(input: Input): readonly Problem[];
  /**
   * The input, named `name` by default. `met` is the column that it is compared with: the input takes its type
   * from it where the class leaves that open. Throws `InputError` if its `@Range` allows no value.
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

export interface InputOptions {
  readonly switches?: readonly ValidatorSwitches[];
  /** Where the class is named. Its source is found from there. */
  readonly usedAt?: Place;
  /** It is to be read as the first release did, which did not look at the source. */
  readonly asFirstRead?: boolean;
}

/** An input can be no object. */
function scalarOnly(annotation: Annotation | undefined): Annotation | undefined {
  return annotation?.properties ? (annotation.list ? { list: true } : undefined) : annotation;
}

function listOf(
  { requirements, designType }: Declaration,
  annotation: Annotation | undefined,
): InputProperty['list'] {
  const isList =
    designType === Array ||
    annotation?.list ||
    requirements.some(({ name, each }) => each || /^(isArray|array)/.test(name));
  if (!isList) return undefined;
  const sizes = (wanted: string): number[] =>
    requirements.filter(({ name }) => name === wanted).map(({ args }) => Number(args[0] ?? 1));
  return {
    min: Math.max(0, ...sizes('arrayMinSize'), ...sizes('arrayNotEmpty')),
    max: Math.min(Infinity, ...sizes('arrayMaxSize')),
  };
}

function readProperty(
  target: Function,
  property: string,
  { switches = [], asFirstRead = false }: InputOptions,
  annotations: Annotations,
): InputProperty {
  const place = locate(target, `${target.name}.${property}`, { property });
  // A validator that is switched off still tells the property's type.
  const [declaration, switchedOn] = [
    declarationOf(target, property),
    declarationOf(target, property, switches),
  ];
  const { designType, optional } = declaration;
  const isKnown = designType !== Array && kindOf(declaration.requirements, designType) !== undefined;
  const stated = isKnown || asFirstRead ? undefined : scalarOnly(annotations.of(property));
  const list = listOf(declaration, stated);
  const ofItem = ({ requirements }: Declaration): Requirement[] =>
    requirements
      .filter(({ each, passes }) => !list || each || !passes)
      .map((each) => ({ ...each, each: false }));
  const [typing, requirements] = [ofItem(declaration), ofItem(switchedOn)];
  const decorated = kindOf(typing, designType);
  const annotation = decorated === undefined ? stated : undefined;
  const type = annotation?.type ?? designType;
  const asText =
    type === String || hasAny(typing, /^(isString|isDateString|isIso8601|isNumberString|isDecimal)$/);

  const leftOut = new Map<string, readonly Problem[]>();
  const inputFor = (met: Field | undefined, name: string): Input => {
    const findings = noFindings();
    const values = annotation ? annotatedValues(annotation, typing, met) : valuesFor(decorated, typing, met);
    const subject = { name, values, nullable: optional && !list, conversion: DIRECT, place };
    const input = fieldOf(subject, requirements, findings);
    if (findings.mistakes.length > 0) throw new InputError(findings.mistakes);
    leftOut.set(input.domain.kind, findings.warnings);
    const conditional = conditionalHint(requirements, (some) => fieldOf(subject, some, noFindings()));
    return withHints(input, { conditional });
  };
  // Finding out that no value passes a validator is slow, and every path asks for the same inputs.
  const known = new Map<Field | undefined, Map<string, Input>>();
  return {
    name: property,
    list,
    optional,
    typed: decorated !== undefined,
    annotated: annotation?.type,
    asFirstRead,
    warnings: unjudgedWarnings(switchedOn, place),
    warningsFor: ({ domain }) => leftOut.get(domain.kind) ?? [],
    input: (met, name = property) =>
      entry(
        entry(known, met, () => new Map()),
        name,
        () => inputFor(met, name),
      ),
    conditions: (input) => clockConditions(requirements, inputRef(input)),
    toProperty(plain, { domain }) {
      if (plain === null) return undefined;
      if (domain.kind === 'opaque' && domain.type === 'binary') return plainToStored(plain, domain);
      if (typeof plain === 'object') return plain;
      if (asText) return String(plain);
      if (type === BigInt) return BigInt(plain);
      if (annotation?.type === Boolean && domain.kind === 'number') return plain !== 0;
      // A day as a Date is local midnight, which TypeORM reads as that day in any time zone.
      if (domain.kind === 'date' && (decorated === 'time' || type === Date))
        return new Date(`${plain}T00:00`);
      const exact = domain.kind === 'number' && Math.abs(Number(plain)) > Number.MAX_SAFE_INTEGER;
      return plainToStored(plain, domain, exact);
    },
  };
}

/** Reads a DTO: its properties' TypeScript types, class-validator's decorators and ours. */
export function readInputClass(target: Function, options: InputOptions = {}): InputClass {
  const annotations = new Annotations(target.name, options.usedAt ?? {});
  const known = new Map<string, InputProperty>();
  const property = (name: string): InputProperty =>
    entry(known, name, () => readProperty(target, name, options, annotations));
  const names = new Set([...validatedProperties(target), ...notesOf(target).map((note) => note.property)]);
  return { properties: [...names].map(property), property };
}
