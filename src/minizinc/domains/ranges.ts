import { ORDINARY_TIME } from '../../analyze/samples';
import { greatest, least, type Interval } from '../../analyze/value-set';
import { DAY, HOUR, isTime, SECOND } from '../../model/domain';
import { children, nodes, scaleOf, type Constant } from '../../model/expression';
import { ceilTo, floorTo } from '../../model/plain';
import { timeOf } from '../../model/reading';
import { boundsOf } from './intervals';
import type { Member } from './classes';
import { isEquality, type DomainRequest, type RangedDomain } from './candidates';

type Typed = Pick<Constant, 'type' | 'value'>;

/** From this size up, a whole number can stand next to a bound that has decimals. */
const LARGE = 20n;

function givenValues({ members }: DomainRequest): Typed[] {
  return members.flatMap(({ field, given }) =>
    [...given, ...(field.oneOf ?? [])].map((value) => ({ type: field.domain, value })),
  );
}

/** The constants that a class meets: numbers rounded away from zero, and times. */
function constantsOf(request: DomainRequest): { numbers: bigint[]; times: bigint[] } {
  const { atoms, context } = request;
  const named = atoms
    .flatMap((atom) => nodes(atom))
    .flatMap((node): Typed[] => {
      if (node.kind === 'now')
        return [{ type: node.type, value: timeOf(node, { ...context.setting, mode: 'strict' }) }];
      return node.kind === 'constant' ? [node] : [];
    });
  const [numbers, times]: [bigint[], bigint[]] = [[], []];
  for (const { type, value } of [...named, ...givenValues(request)]) {
    if (typeof value !== 'bigint') continue;
    const unit = 10n ** BigInt(scaleOf(type));
    if (isTime(type)) times.push(value);
    else numbers.push((value < 0n ? floorTo(value, unit) : ceilTo(value, unit)) / unit);
  }
  return { numbers, times };
}

/** The decimal places that values need to meet the constants. The solver may crawl through finer steps one by one. */
function placesOf(request: DomainRequest): number {
  const isSmall = ({ type, value }: Typed): boolean =>
    typeof value === 'bigint' && (value < 0n ? -value : value) < LARGE * 10n ** BigInt(scaleOf(type));
  const telling = request.atoms.flatMap((atom) => {
    const all = nodes(atom);
    const factors = all.flatMap((node) => ('op' in node && node.op === '*' ? children(node) : []));
    const constants = all.filter((node) => node.kind === 'constant');
    return isEquality(atom)
      ? constants
      : constants.filter((each) => isSmall(each) && !factors.includes(each));
  });
  let places = 0;
  for (const { type, value } of [...telling, ...givenValues(request)])
    while (typeof value === 'bigint' && (value * 10n ** BigInt(places)) % 10n ** BigInt(scaleOf(type)) !== 0n)
      places++;
  return places;
}

/** The part of the range that lies in the window, or else as wide a part at its nearer end. */
function clip(range: Interval, window: Interval): Interval {
  const width = window.max - window.min;
  const min = greatest([range.min, least([window.min, range.max - width])]);
  return { min, max: least([range.max, min + width]) };
}

/** With reduced domains, a variable takes round values of about the size of the constants that its class meets. */
export function rangedDomain(request: DomainRequest, complete: boolean): RangedDomain {
  const { numbers, times } = constantsOf(request);
  const places = placesOf(request);
  const size = greatest([0n, ...numbers, ...numbers.map((value) => -value)]);

  const windowOf = ({ field: { domain } }: Member): Interval & { step: bigint } => {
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

    const step = greatest([1n, unit / 10n ** BigInt(places)]);
    return { min: numbers.some((value) => value < 0n) ? -reach : 0n, max: reach, step };
  };

  const rangeOf: RangedDomain['rangeOf'] = (member) => {
    const range = boundsOf(member.field.domain, member.field.domain);
    if (request.problem.domains === 'full' || member.field.oneOf) return range;
    const window = windowOf(member);
    const clipped = clip(range, window);
    return { ...clipped, step: clipped.max - clipped.min >= 4n * window.step ? window.step : range.step };
  };
  return { kind: 'ranged', rangeOf, complete };
}
