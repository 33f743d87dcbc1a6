import type { Field } from './domain';

/** A property's type as its source gives it. TypeScript records little of that, and none with no decorator. */
export interface Annotation {
  /** The constructor of its values, such as `String`. For a list, of its items. */
  readonly type?: unknown;
  /** The values of an enum or of a union of literals. */
  readonly members?: readonly (string | number)[];
  /** For an object type, the properties that it requires. */
  readonly properties?: ReadonlyMap<string, Annotation>;
  readonly list?: boolean;
}

/** What an entity or an input class says of a field besides the values that it may hold. */
export interface Hints {
  /** What the database or TypeORM uses the column for. */
  readonly role?: 'increment' | 'created' | 'updated' | 'deleted';
  /** The property's type. It reads the entity's source, so ask only when a value has to be invented. */
  readonly annotation?: () => Annotation | undefined;
  /** For a field with validators that apply only in some groups or under a condition. */
  readonly conditional?: {
    /** The field without them. */
    readonly without: () => Field;
  };
}

/** A symbol, so that copies of a field keep its hints and a plan's fingerprint leaves them out. */
const HINTS = Symbol('hints');

export function withHints<Hinted extends Field>(field: Hinted, hints: Hints): Hinted {
  return Object.values(hints).every((hint) => hint === undefined) ? field : { ...field, [HINTS]: hints };
}

export function withoutHints<Hinted extends Field>(field: Hinted): Hinted {
  return { ...field, [HINTS]: undefined };
}

export function hintsOf(field: Field): Hints {
  return (Reflect.get(field, HINTS) as Hints | undefined) ?? {};
}
