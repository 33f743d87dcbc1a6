import { DAY, HOUR, SECOND, type Field, type Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { nodes, type Expr, type Now } from '../model/expression';
import { memo } from '../model/memo';
import { UnionFind } from '../model/union-find';
import { clockOf, floorTo } from '../model/plain';
import { namesThePast } from './times';

const MINUTE = 60n * SECOND;

/** How far a time keeps from the clock's edges: at least, and by choice. Days begin elsewhere in each zone. */
const CLEARANCE = { moments: [10n * MINUTE, 37n * HOUR], days: [2n * DAY, 2n * DAY] } as const;

/** Finds times in the past for fields that are compared with the clock, and with nothing that stands still. */
export class Past {
  private readonly compared = new UnionFind<Field | Now | 'other'>();

  /** Distances from now, the latest first: one between each two edges that the field meets. */
  private readonly offsetsOf = memo((field: Field): bigint[] => {
    const group = this.compared.groups().find((each) => each.includes(field)) ?? [];
    const met = group.filter((each) => each !== 'other');
    const clocks = met.filter((each) => 'offset' in each);
    if (clocks.length === 0 || met.length < group.length) return [];
    const hasDays = met.some((each) => ('offset' in each ? each.type : each.domain).kind === 'date');
    const [least, usual] = CLEARANCE[hasDays ? 'days' : 'moments'];
    const edges = [...new Set([0n, ...clocks.flatMap(({ offset, slack }) => [offset, offset + slack])])]
      .filter((edge) => edge <= 0n)
      .sort((a, b) => Number(b - a));
    return edges.flatMap((edge, at) => {
      const room = (edge - (edges[at + 1] ?? edge - 2n * usual)) / 2n;
      return room < least ? [] : floorTo(edge - (room < usual ? room : usual), hasDays ? DAY : MINUTE);
    });
  });

  /** To be told of every comparison before any question is asked. */
  note(sides: readonly Expr[], fieldOf: (node: Expr) => Field | undefined): void {
    const members = sides.flatMap((side): (Field | Now | 'other')[] => {
      const bare = side.kind === 'now' ? side : fieldOf(side);
      return bare ? [bare] : ['other', ...nodes(side).flatMap((node) => fieldOf(node) ?? [])];
    });
    if (members.some((each) => each !== 'other' && 'domain' in each && isTime(each))) {
      this.compared.join(members);
    }
  }

  /** What may replace a solved time that lies ahead although its name says that it has happened. */
  insteadOf(solved: Value, field: Field, now: bigint): bigint[] {
    if (typeof solved !== 'bigint' || !isTime(field) || solved <= now || !namesThePast(field)) return [];
    return this.timesFor(field, now);
  }

  /** Times that keep clear of the clock's edges, the latest first. */
  timesFor(field: Field, now: bigint): bigint[] {
    return this.offsetsOf(field)
      .map((offset) => clockOf(field.domain, now) + offset)
      .filter((value) => fieldFault(field, value) === undefined);
  }
}

function isTime({ domain }: Field): boolean {
  return domain.kind === 'date' || domain.kind === 'timestamp';
}
