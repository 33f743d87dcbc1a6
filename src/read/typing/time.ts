import { DAY } from '../../model/domain';
import { integer, scaleOf, typeOf, type Expr, type Now } from '../../model/expression';
import { unsupported } from './errors';
import { describe, familyOf } from './operand';

/** A length of time, multiplied by `times` if that is given. */
export interface Interval {
  readonly kind: 'interval';
  readonly months: number;
  readonly milliseconds: bigint;
  readonly times?: Expr;
}

const MOST_MONTHS = 12 * 9999;

/** A scenario's `now`, or `today`. */
export function clock(kind: 'date' | 'timestamp'): Now {
  return { kind: 'now', type: { kind }, offset: 0n, slack: 0n };
}

/** NOW(), or CURRENT_DATE. */
export function databaseClock(kind: 'date' | 'timestamp', zone?: Now['zone']): Now {
  return { ...clock(kind), byDatabase: true, ...(zone && { zone }) };
}

/** The least and the most time that so many months can take, whichever month of a leap cycle they start in. */
function monthSpan(months: number): [bigint, bigint] {
  if (Math.abs(months) > MOST_MONTHS) throw unsupported('An interval of more than 9,999 years');
  const spans = Array.from(
    { length: 48 },
    (_, start) => Date.UTC(2024, start + months) - Date.UTC(2024, start),
  );
  return [BigInt(Math.min(...spans)), BigInt(Math.max(...spans))];
}

function move(time: Expr, months: number, milliseconds: bigint): Expr {
  if (time.kind === 'now') {
    const [least, most] = monthSpan(months);
    return { ...time, offset: time.offset + least + milliseconds, slack: time.slack + most - least };
  }
  if (months !== 0)
    throw unsupported(`Adding months or years to ${describe(time)}`, 'Use days, which have one length.');
  if (time.kind === 'constant' && typeof time.value === 'bigint')
    return { ...time, value: time.value + milliseconds };
  return milliseconds === 0n
    ? time
    : { kind: 'arithmetic', op: '+', left: time, right: integer(milliseconds) };
}

/** A date or a timestamp, plus or minus an interval. */
export function shift(
  time: Expr,
  op: '+' | '-',
  { months, milliseconds, times = integer(1) }: Interval,
): Expr {
  if (familyOf(time) !== 'time') throw unsupported(`Adding an interval to ${describe(time)}`);
  if (typeOf(time).kind === 'date' && milliseconds % DAY !== 0n)
    throw unsupported(`Adding part of a day to ${describe(time)}`);
  if (scaleOf(typeOf(times)) > 0) throw unsupported('Multiplying an interval by a fraction');
  if (times.kind === 'constant' && typeof times.value === 'bigint') {
    const factor = op === '-' ? -times.value : times.value;
    return move(time, months * Number(factor), milliseconds * factor);
  }
  if (months !== 0)
    throw unsupported('A number of months or years that is not constant', 'Use days, which have one length.');
  const right: Expr = { kind: 'arithmetic', op: '*', left: times, right: integer(milliseconds) };
  return { kind: 'arithmetic', op, left: time, right };
}
