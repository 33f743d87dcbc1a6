import { DAY, HOUR, SECOND, type Value, type ValueType } from '../../model/domain';
import { nodes, scaleOf } from '../../model/expression';
import { ceilTo, floorTo } from '../../model/plain';
import { timeOf } from '../../model/reading';
import { boundsOf, greatest, least, ORDINARY_TIME, type Band } from './bands';
import type { Member } from './classes';
import type { PaletteRequest, Ranged } from './palette';

/** The constants that a class meets: numbers rounded away from zero, and times. */
function constantsOf({ atoms, members, context }: PaletteRequest): {
  numbers: bigint[];
  times: bigint[];
  allWhole: boolean;
} {
  const typed = [
    ...atoms
      .flatMap((atom) => nodes(atom))
      .flatMap((node): { type: ValueType; value: Value }[] => {
        if (node.kind === 'now')
          return [{ type: node.type, value: timeOf(node, { ...context.setting, second: false }) }];
        return node.kind === 'constant' ? [node] : [];
      }),
    ...members.flatMap(({ field, given }) =>
      [...given, ...(field.oneOf ?? [])].map((value) => ({ type: field.domain, value })),
    ),
  ];
  const [numbers, times]: [bigint[], bigint[]] = [[], []];
  let allWhole = true;
  for (const { type, value } of typed) {
    if (typeof value !== 'bigint') continue;
    const unit = 10n ** BigInt(scaleOf(type));
    allWhole &&= value % unit === 0n;
    if (type.kind === 'date' || type.kind === 'timestamp') times.push(value);
    else numbers.push((value < 0n ? floorTo(value, unit) : ceilTo(value, unit)) / unit);
  }
  return { numbers, times, allWhole };
}

/** The part of the range that lies in the window, or else as wide a part at its nearer end. */
function clip(range: Band, window: Band): Band {
  const width = window.max - window.min;
  const min = greatest([range.min, least([window.min, range.max - width])]);
  return { min, max: least([range.max, min + width]) };
}

/** Near, a variable takes round values of about the size of the constants that its class meets. */
export function rangedPalette(request: PaletteRequest, complete: boolean): Ranged {
  const { numbers, times, allWhole } = constantsOf(request);
  const size = greatest([0n, ...numbers, ...numbers.map((value) => -value)]);

  const windowOf = ({ field: { domain } }: Member): Band & { step: bigint } => {
    if (domain.kind === 'date' || domain.kind === 'timestamp') {
      const anchors = times.length > 0 ? times : [ORDINARY_TIME];
      const reach = 2n * size + 30n * DAY;
      const step =
        [HOUR, 60n * SECOND].find((unit) => numbers.every((value) => value % (2n * unit) === 0n)) ?? SECOND;
      return {
        min: least(anchors) - reach,
        max: greatest(anchors) + reach,
        step: greatest([step, domain.step]),
      };
    }
    const unit = 10n ** BigInt(scaleOf(domain));
    const reach = (2n * size + 100n) * unit;
    return { min: numbers.some((value) => value < 0n) ? -reach : 0n, max: reach, step: allWhole ? unit : 1n };
  };

  const rangeOf: Ranged['rangeOf'] = (member) => {
    const range = boundsOf(member.field.domain, member.field.domain);
    if (request.world.reach === 'full' || member.field.oneOf) return range;
    const window = windowOf(member);
    const clipped = clip(range, window);
    return { ...clipped, step: clipped.max - clipped.min >= 4n * window.step ? window.step : range.step };
  };
  return { kind: 'ranged', rangeOf, complete };
}
