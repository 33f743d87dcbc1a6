import type { MetadataStorage } from 'class-validator';
import { groupBy, memo } from '../../model/memo';
import type { Place, Problem } from '../../model/problem';
import { attempt } from './findings';
import { callText, type Requirement } from './requirement';

type Validation = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];
type Constraint = ReturnType<MetadataStorage['getTargetValidatorConstraints']>[number];

/** What class-validator's decorators say of one property. */
export interface Validators {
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

/** Undefined if the validator needs more than the value. */
function judge(validation: Validation, constraint: Constraint, value: unknown): boolean | undefined {
  if (constraint.async || constraint.instance.validate.constructor.name === 'AsyncFunction') return undefined;
  const { propertyName: property, constraints } = validation;
  let looksAround = false;
  const get = (_: object, key: string | symbol): unknown => {
    looksAround ||= key !== property;
    return key === property ? value : undefined;
  };
  const args = { value, constraints, property, targetName: '', object: new Proxy({}, { get }) };
  const verdict: unknown = attempt(() => constraint.instance.validate(value, args));
  if (typeof (verdict as PromiseLike<unknown> | undefined)?.then !== 'function') {
    return looksAround ? undefined : Boolean(verdict);
  }
  void Promise.allSettled([verdict]);
  return undefined;
}

function requirementOf(validation: Validation, constraint: Constraint): Required<Requirement> {
  const name = validation.name ?? constraint.name;
  const args: unknown[] = validation.constraints ?? [];
  const call = callText(name, args);
  return {
    name,
    args,
    text: `@${call.charAt(0).toUpperCase()}${call.slice(1)}`,
    each: validation.each,
    grouped: validation.groups?.length > 0 && !validation.always,
    passes: (value) => judge(validation, constraint, value) ?? true,
  };
}

export function validatedProperties(target: Function): string[] {
  return [...validationsOf(target).keys()];
}

export function validatorsOf(target: Function, property: string): Validators {
  const validations = validationsOf(target).get(property) ?? [];
  const optional = validations.some(({ type }) => type === 'conditionalValidation');
  const all = validations.flatMap((validation) =>
    (storage()?.getTargetValidatorConstraints(validation.constraintCls) ?? []).map((constraint) => ({
      requirement: requirementOf(validation, constraint),
      judged: ['', 0].every((sample) => judge(validation, constraint, sample) !== undefined),
      conditional: Reflect.get(validation, 'validateIf') !== undefined,
    })),
  );
  const judged = all.filter((each) => each.judged);
  return {
    requirements: judged.map((each) => each.requirement),
    rejectsNull: !optional && judged.some((each) => !each.conditional && !each.requirement.passes(null)),
    optional,
    unjudged: [
      ...all.filter((each) => !each.judged).map((each) => each.requirement.text),
      ...(validations.some(({ type }) => type === 'nestedValidation') ? ['@ValidateNested'] : []),
    ],
  };
}

export function unjudgedWarnings({ unjudged }: Validators, place: Place | undefined): Problem[] {
  return unjudged.map((text) => ({
    place,
    cause: `${text} is asynchronous or reads other properties, so values may not pass it`,
  }));
}
