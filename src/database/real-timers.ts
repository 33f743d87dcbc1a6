import timers from 'node:timers';

// Taken when this module loads, since tests may install fake timers and the database keeps real time.
export const { setTimeout, clearTimeout, setImmediate } = timers;
export const realNow: () => number = Date.now.bind(Date);

export function nextEventLoopTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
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
