import { describeProblem, InputError, type Place, type Problem } from '../../model/problem';
import type { Grammar } from '../../dialects/grammar';

/** A valid condition that cannot be modelled. It costs only its own case: see `Case.unsupported`. */
export class Unsupported extends Error {
  override readonly name = 'Unsupported';

  constructor(readonly problem: Problem) {
    super(describeProblem(problem));
  }
}

export function unsupported(what: string, fix?: string): Unsupported {
  return new Unsupported({ cause: `${what.charAt(0).toUpperCase()}${what.slice(1)} is not supported`, fix });
}

export function mistake(cause: string, fix?: string): InputError {
  return new InputError([{ cause, fix }]);
}

/** For values of different types: PostgreSQL refuses them, and the others convert in ways of their own. */
export function mismatch(grammar: Grammar, what: string, fix?: string): Error {
  return grammar.refusesMismatches
    ? mistake(`${grammar.refusesMismatches} does not allow ${what}`, fix)
    : unsupported(what, fix);
}

/** Runs `read`, and gives `place` to whatever problem it throws without one. */
export function located<Result>(place: Place | undefined, read: () => Result): Result {
  const placed = (problem: Problem): Problem => ({ ...problem, place: problem.place ?? place });
  try {
    return read();
  } catch (error) {
    if (error instanceof Unsupported) throw new Unsupported(placed(error.problem));
    if (error instanceof InputError) throw new InputError(error.problems.map(placed));
    throw error;
  }
}
