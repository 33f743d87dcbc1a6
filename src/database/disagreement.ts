import { describeProblem, type Problem } from '../model/problem';

/** The database rejected a state, or a case does not hold on it. */
export class Disagreement extends Error {
  override readonly name = 'Disagreement';

  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(describeProblem).join('\n'));
  }
}

/** For `catch`: a failed query becomes a `Disagreement` about `what`, in the database's own words. */
export function rejection(what: string, place?: Problem['place']): (error: unknown) => never {
  return (error) => {
    const { name, message, detail } = Object(error) as { name?: string; message?: string; detail?: string };
    if (name !== 'QueryFailedError') throw error;
    throw new Disagreement([{ place, cause: `The database rejected ${what}: ${message}`, fix: detail }]);
  };
}
