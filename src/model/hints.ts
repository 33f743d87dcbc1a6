import type { Field } from './domain';

/** What an entity or an input class says of a field besides the values that it may hold. */
export interface Hints {
  /** What the database or TypeORM uses the column for. */
  readonly role?: 'increment' | 'created' | 'updated' | 'deleted';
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
