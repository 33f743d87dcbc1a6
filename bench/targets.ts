/** A figure, and the bound that it must keep. */
export interface Target {
  readonly work: string;
  readonly measured: number;
  readonly must: string;
  readonly met: boolean;
}

export function atLeast(work: string, measured: number, bound: number): Target {
  return { work, measured, must: `at least ${bound}`, met: measured >= bound };
}

export function atMost(work: string, measured: number, bound: number): Target {
  return { work, measured, must: `at most ${bound}`, met: measured <= bound };
}

/** A missed target fails the process. */
export function printTargets(targets: readonly Target[]): void {
  console.table(targets.map((each) => ({ ...each, measured: Number(each.measured.toPrecision(3)) })));
  if (targets.some(({ met }) => !met)) process.exitCode = 1;
}
