import { describeProblem, type Problem } from '../model/problem';
import { isFailedQuery } from '../typeorm/queries';

/** The database rejected a state, or a case does not hold on it. */
export class Disagreement extends Error {
  override readonly name = 'Disagreement';

  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(describeProblem).join('\n'));
  }

  /** The same error, with more to say. */
  with(more: readonly Problem[]): Disagreement {
    return new Disagreement([...this.problems, ...more]);
  }
}

/** For `catch`: a failed query becomes a `Disagreement` about `what`, in the database's own words. */
export function rejection(what: string, place?: Problem['place']): (error: unknown) => never {
  return (error) => {
    if (!isFailedQuery(error)) throw error;
    const { message, detail } = error;
    throw new Disagreement([{ place, cause: `The database rejected ${what}: ${message}`, fix: detail }]);
  };
}
