import type { Problem } from '../../model/problem';

/** Collects what a reading has to say, so that users hear of everything at once. */
export interface Findings {
  readonly mistakes: Problem[];
  readonly warnings: Problem[];
}

export function noFindings(): Findings {
  return { mistakes: [], warnings: [] };
}

/** The result of users' own code, or undefined if it throws. */
export function attempt<Result>(run: () => Result): Result | undefined {
  try {
    return run();
  } catch {
    return undefined;
  }
}
