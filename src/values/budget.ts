/** Limits optional work. It counts rows looked at and not time, so that the result is the same on every machine. */
export class WorkBudget {
  private left = 0;
  private share = 0;

  /** Adds to what earlier jobs left over. */
  add(amount: number): void {
    this.left += amount;
  }

  /** Sets aside an equal part of what is left for the first of this many jobs. */
  divide(jobs: number): void {
    this.share = this.left / jobs;
  }

  /** False if the job's share does not cover the cost. */
  spend(cost: number): boolean {
    if (cost > this.share) return false;
    this.share -= cost;
    this.left -= cost;
    return true;
  }
}
