/**
 * What ended a try before it had an answer or a proof.
 * - `time`: the time limit, so a longer one may help.
 * - `effort`: the number of dead ends that the search was allowed.
 * - `size`: the model was too large to write.
 */
export type Limit = 'time' | 'effort' | 'size';

export class LimitReached extends Error {
  constructor(readonly limit: Limit) {
    super(`The limit on ${limit} was reached`);
  }
}

/** `deadline` is on the clock of `performance.now()`. */
export function checkDeadline(deadline: number): void {
  if (performance.now() >= deadline) throw new LimitReached('time');
}

const MOST_TERMS = 400_000;
const STEPS_PER_TERM = 50;
const STEPS_BETWEEN_CLOCK_READS = 1024;

/**
 * Stops the writing of one model, by throwing `LimitReached`. Sizes are counts, so that every machine agrees on them.
 * Each count throws only as it passes its limit, so the part that is written by then can still be finished.
 */
export class Budget {
  terms = 0;
  private steps = 0;
  private readonly mostTerms: number;

  constructor(
    private readonly deadline: number,
    mostTerms = Infinity,
  ) {
    this.mostTerms = Math.min(MOST_TERMS, Math.floor(mostTerms));
  }

  addTerm(): void {
    if (this.terms++ === this.mostTerms) throw new LimitReached('size');
  }

  /** Conditions on constant rows make no terms, and still take time. */
  step(): void {
    if (this.steps++ === this.mostTerms * STEPS_PER_TERM) throw new LimitReached('size');
    if (this.steps % STEPS_BETWEEN_CLOCK_READS === 0) this.checkClock();
  }

  checkClock(): void {
    checkDeadline(this.deadline);
  }
}

/**
 * The work that may still go into saving states and raising the lower bound. Its unit is a term of a model or a step of
 * the constructor, which take about as long. Work that a goal needs in any case adds as much to it, so the rest
 * about doubles the time.
 */
export class Allowance {
  left: number;

  constructor(private readonly initial: number) {
    this.left = initial;
  }

  /** Raises what is left to the starting amount. */
  renew(): void {
    this.left = Math.max(this.left, this.initial);
  }
}
