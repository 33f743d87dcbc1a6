import type { MetadataStorage } from 'class-validator';
import { groupBy, memo } from '../../model/memo';
import type { Place, Problem } from '../../model/problem';
import { attempt } from './findings';
import { callText, type Requirement } from './requirement';
import { isSwitchedOn, type ValidatorSwitches } from './validator-switches';

type Validation = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];
type Constraint = ReturnType<MetadataStorage['getTargetValidatorConstraints']>[number];

/** What class-validator's decorators say of one property. */
export interface Validators {
  /** Of all its validators, also those that are switched off. */
  readonly names: readonly string[];
  readonly requirements: readonly Requirement[];
  /** Validation fails if the property is null. */
  readonly rejectsNull: boolean;
  /** It has `@IsOptional` or `@ValidateIf`. */
  readonly optional: boolean;
  /** Validators that cannot judge a value alone and at once. */
  readonly unjudged: readonly string[];
}

/** Every copy of class-validator shares this global, so we see the application's without loading any. */
function storage(): MetadataStorage | undefined {
  return Reflect.get(globalThis, 'classValidatorMetadataStorage') as MetadataStorage | undefined;
}

const validationsOf = memo((target: Function) =>
  groupBy(
    storage()?.getTargetValidationMetadatas(target, '', true, false) ?? [],
    (each) => each.propertyName,
  ),
);

/** One value of each common type. */
const SAMPLES = ['', 'https://example.com/', 0, true, new Date(0), [], {}];

/** Runs users' code on an object that has only this property. Undefined if it needs more, or is asynchronous. */
function onValueAlone(
  property: string,
  value: unknown,
  run: (object: object) => unknown,
): boolean | undefined {
  let looksAround = false;
  const get = (_: object, key: string | symbol): unknown => {
    looksAround ||= key !== property;
    return key === property ? value : undefined;
  };
  const verdict = attempt(() => run(new Proxy({}, { get })));
  if (typeof (verdict as PromiseLike<unknown> | undefined)?.then !== 'function') {
    return looksAround ? undefined : Boolean(verdict);
  }
  void Promise.allSettled([verdict]);
  return undefined;
}

interface Verdict {
  /** Undefined if the validator needs more than the value. */
  readonly passes: boolean | undefined;
  readonly error?: string;
}

function judge(validation: Validation, constraint: Constraint, value: unknown): Verdict {
  const { propertyName: property, constraints } = validation;
  const isAsync =
    constraint.async || attempt(() => constraint.instance.validate.constructor.name) === 'AsyncFunction';
  if (isAsync) return { passes: undefined };
  let error: string | undefined;
  const passes = onValueAlone(property, value, (object) => {
    try {
      return constraint.instance.validate(value, { value, constraints, property, targetName: '', object });
    } catch (thrown) {
      error = (thrown as Partial<Error> | undefined)?.message ?? String(thrown);
      return false;
    }
  });
  return { passes, error };
}

/** Whether a `@ValidateIf` or an `@IsOptional` has every value but NULL validated. */
function skipsOnlyNull({ propertyName, constraints }: Validation): boolean {
  const [condition] = constraints as [(object: object, value: unknown) => unknown];
  return SAMPLES.every((value) => onValueAlone(propertyName, value, (object) => condition(object, value)));
}

function decoratorText(call: string): string {
  return `@${call.charAt(0).toUpperCase()}${call.slice(1)}`;
}

/** `conditions` are the property's `@IsOptional` and `@ValidateIf`. */
function requirementOf(
  validation: Validation,
  constraint: Constraint,
  conditions: readonly Validation[],
): Requirement {
  const name = validation.name ?? constraint.name;
  const args: unknown[] = validation.constraints ?? [];
  const passes = (value: unknown): boolean => judge(validation, constraint, value).passes ?? true;
  const errors = SAMPLES.map((sample) => judge(validation, constraint, sample).error);
  const alwaysThrows = errors.includes(undefined) ? undefined : errors[0];
  const grouped = validation.groups?.length > 0 && !validation.always;
  const hasOwnCondition = Reflect.get(validation, 'validateIf') !== undefined;
  return {
    name,
    args,
    text: decoratorText(callText(name, args)),
    each: validation.each,
    grouped,
    conditional: grouped || hasOwnCondition || !conditions.every(skipsOnlyNull),
    rejectsNull: conditions.length === 0 && !hasOwnCondition && !passes(null),
    alwaysThrows,
    passes,
  };
}

export function validatedProperties(target: Function): string[] {
  return [...validationsOf(target).keys()];
}

const NESTED = 'validateNested';

function constraintsOf(validation: Validation): Constraint[] {
  return storage()?.getTargetValidatorConstraints(validation.constraintCls) ?? [];
}

function namesOf(validation: Validation): string[] {
  if (validation.type === 'nestedValidation') return [NESTED];
  return constraintsOf(validation).map((constraint) => validation.name ?? constraint.name);
}

export function validatorsOf(
  target: Function,
  property: string,
  switches: readonly ValidatorSwitches[],
): Validators {
  const declared = validationsOf(target).get(property) ?? [];
  const conditions = declared.filter(({ type }) => type === 'conditionalValidation');
  const validations = declared.filter((each) => namesOf(each).every((name) => isSwitchedOn(name, switches)));
  const all = validations.flatMap((validation) =>
    constraintsOf(validation).map((constraint) => ({
      requirement: requirementOf(validation, constraint, conditions),
      judged: ['', 0].every((sample) => judge(validation, constraint, sample).passes !== undefined),
    })),
  );
  const requirements = all.filter((each) => each.judged).map((each) => each.requirement);
  return {
    names: declared.flatMap(namesOf),
    requirements,
    rejectsNull: requirements.some((each) => each.rejectsNull),
    optional: conditions.length > 0,
    unjudged: [
      ...all.filter((each) => !each.judged).map((each) => each.requirement.text),
      ...(validations.some(({ type }) => type === 'nestedValidation') ? [decoratorText(NESTED)] : []),
    ],
  };
}

export function unjudgedWarnings({ unjudged }: Validators, place: Place | undefined): Problem[] {
  return unjudged.map((text) => ({
    place,
    cause: `${text} is asynchronous or reads other properties, so values may not pass it`,
  }));
}
