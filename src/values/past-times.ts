import { DAY, HOUR, isTime, SECOND, type Field } from '../model/domain';
import { nodes, typeOf, type Compare, type Expr, type Now } from '../model/expression';
import { memo } from '../model/memo';
import { clockOf, floorTo } from '../model/plain';
import { UnionFind } from '../model/union-find';
import { fits } from './suggest';

const MINUTE = 60n * SECOND;

/** The least and the preferred distance from a threshold. Dates need more, since days begin elsewhere in each zone. */
const MARGINS = { timestamp: [10n * MINUTE, 37n * HOUR], date: [2n * DAY, 2n * DAY] } as const;

/** `other` is a constant or a computed time. */
type ComparedTime = Field | Now | 'other';

/** Finds past times for fields that are compared with the clock and with each other, but with nothing else. */
export class PastTimes {
  private readonly compared = new UnionFind<ComparedTime>();

  /**
   * One time between each two thresholds, such as `now - 30 days`, that the field meets. The latest comes first.
   * Each is far enough from them for the comparisons to give the same results at any hour and in any zone.
   */
  readonly of = memo((field: Field): bigint[] => {
    const group = this.compared.groups().find((each) => each.includes(field)) ?? [];
    const operands = group.filter((each) => each !== 'other');
    const clocks = operands.filter((each) => 'offset' in each);
    if (clocks.length === 0 || operands.length < group.length) return [];
    const hasDates = operands.some((each) => ('offset' in each ? each.type : each.domain).kind === 'date');
    const [least, preferred] = MARGINS[hasDates ? 'date' : 'timestamp'];
    const thresholds = [...new Set([0n, ...clocks.flatMap(({ offset, slack }) => [offset, offset + slack])])]
      .filter((threshold) => threshold <= 0n)
      .sort((a, b) => Number(b - a));
    return thresholds.flatMap((threshold, at) => {
      const halfway = (threshold - (thresholds[at + 1] ?? threshold - 2n * preferred)) / 2n;
      const offset = floorTo(
        threshold - (halfway < preferred ? halfway : preferred),
        hasDates ? DAY : MINUTE,
      );
      const time = clockOf(field.domain, this.now) + offset;
      return halfway >= least && fits(field, time) ? time : [];
    });
  });

  constructor(private readonly now: bigint) {}

  /** Every comparison must be recorded before `of` is called. */
  record({ left, right }: Compare, fieldOf: (node: Expr) => Field | undefined): void {
    if (!isTime(typeOf(left))) return;
    const operands = [left, right].flatMap((side): ComparedTime[] => {
      const bare = side.kind === 'now' ? side : fieldOf(side);
      return bare ? [bare] : ['other', ...nodes(side).flatMap((node) => fieldOf(node) ?? [])];
    });
    this.compared.join(operands);
  }
}
