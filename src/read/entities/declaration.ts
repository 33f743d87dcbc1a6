import { notesOf, type ValueGenerator } from '../../../decorators/properties';
import { rangeRequirement } from './requirement';
import type { ValidatorSwitches } from './validator-switches';
import { validatorsOf, type Validators } from './validators';

/** What a class says of one of its properties, besides TypeORM's decorators. */
export interface Declaration extends Validators {
  /** The constructor that TypeScript recorded for its type: `Number`, `Date`, or `Object` for a union. */
  readonly designType?: unknown;
  readonly generate?: ValueGenerator;
}

export const UNDECLARED: Declaration = {
  names: [],
  requirements: [],
  rejectsNull: false,
  optional: false,
  unjudged: [],
};

/** `target` is a name, not a class, for most entity schemas. */
export function declarationOf(
  target: unknown,
  property: string,
  switches: readonly ValidatorSwitches[] = [],
): Declaration {
  if (typeof target !== 'function') return UNDECLARED;
  const validators = validatorsOf(target, property, switches);
  const notes = notesOf(target).filter((note) => note.property === property);
  const ranges = notes.flatMap(({ range }) => (range ? rangeRequirement(...range) : []));
  return {
    ...validators,
    requirements: [...validators.requirements, ...ranges],
    designType: Reflect.getMetadata('design:type', target.prototype as object, property) as unknown,
    generate: notes.findLast((note) => note.generate)?.generate,
  };
}
