import { scheduler } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';

// Tests may install fake timers, even before this module loads, and the database keeps real time. Fake timers
// replace the globals and the exports of node:timers, but reach neither a new realm nor the scheduler's prototype.
const { wait, yield: yieldToLoop } = Object.getPrototypeOf(scheduler) as {
  wait: (delay: number, options: { signal?: AbortSignal; ref?: boolean }) => Promise<void>;
  yield: () => Promise<void>;
};

export const realNow = runInNewContext('Date.now') as () => number;

/** With `ref: false` the wait does not keep the process alive. */
export function sleep(delay: number, options: Parameters<typeof wait>[1] = {}): Promise<void> {
  return wait.call(scheduler, Math.max(0, delay), options);
}

export function nextEventLoopTurn(): Promise<void> {
  return yieldToLoop.call(scheduler);
}

/** The result is only for `clearTimeout`. */
export function setTimeout(callback: () => void, delay: number): NodeJS.Timeout {
  const controller = new AbortController();
  const { signal } = controller;
  void sleep(delay, { signal }).then(
    () => signal.aborted || callback(),
    () => undefined,
  );
  return controller as unknown as NodeJS.Timeout;
}

export function clearTimeout(timer: NodeJS.Timeout | undefined): void {
  (timer as unknown as AbortController | undefined)?.abort();
}

/** Whether `work` ends within `limit` milliseconds. */
export function endsWithin(work: Promise<unknown>, limit: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), limit);
    const ended = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(ended, ended);
  });
}
