import { analyze } from '../analyze/analyze';
import { realNow } from '../database/real-timers';
import type { Case } from '../model/case';
import { DAY } from '../model/domain';
import { InputError } from '../model/problem';
import type { Suite } from '../read/suite';
import { isClockFake } from './fake-timers';
import { warnOnce } from './warnings';

/** In milliseconds. A state holds for 20 seconds of the clock's drift, which leaves a test ten. */
const MAX_STATE_AGE_MS = 10_000n;

/** The time that a state's relative times are read against. */
export interface StateTime {
  readonly at: bigint;
  readonly isFake: boolean;
}

export function realTime(): StateTime {
  return { at: BigInt(realNow()), isFake: false };
}

/** Whether a state that was written for one time still holds at another. */
export function holdsAt(written: StateTime, { at }: StateTime): boolean {
  return at >= written.at && at - written.at <= MAX_STATE_AGE_MS && at / DAY === written.at / DAY;
}

/**
 * The time on the clock that the case reads: the application's, which fake timers move, or the database's, which
 * they do not. Undefined if it reads none. Throws `InputError` if it reads both, and they are apart.
 */
export function timeOfCase(each: Case, suite: Suite): StateTime | undefined {
  const { name, place } = each;
  const { clocks } = analyze(each);
  if (clocks.length === 0) return undefined;
  if (!isClockFake()) return realTime();
  const [real, fake] = [realTime(), { at: BigInt(Math.floor(Date.now())), isFake: true }];
  const isOneClock = suite.entities.dialect.clock.followsFakeTimers(suite.dataSource.options);
  if (isOneClock || clocks.every(({ byDatabase }) => !byDatabase)) return fake;
  if (holdsAt(fake, real)) return fake;
  if (holdsAt(real, fake)) return real;

  const cause = `${JSON.stringify(name)} compares with the database's own clock, as NOW() does, and fake timers do not move that clock.`;
  const fix =
    'To control the time, pass it from the application as a parameter, and write `now` in the case.';
  if (clocks.some(({ byDatabase }) => !byDatabase)) {
    const both = `${cause} It also compares with \`now\`, which is ${new Date().toISOString()}, so no state suits both.`;
    throw new InputError([{ place, cause: both, fix: `${fix} Or run this test on real timers.` }]);
  }
  warnOnce([{ place, cause: `${cause} Its state is for the real time.`, fix }]);
  return real;
}

/** For a failure to write or verify a state. */
export function fakeTimeNote({ at }: StateTime): string {
  return (
    `The state was written for the fake time ${new Date(Number(at)).toISOString()}. Fake timers do not move the ` +
    "database's clock, the range of a column's type, or a fixed date in a condition. Choose a time nearer to today."
  );
}
