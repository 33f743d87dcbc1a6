import { aboutUnknown, breakpointsOf, functionOf, hasBreakpoints, piecesOf } from '../../analyze/breakpoints';
import { unitsFor } from '../../analyze/samples';
import { ascending, greatest, least, type Interval } from '../../analyze/value-set';
import { SECOND, type Domain, type ValueType } from '../../model/domain';
import { commonType, nodes, scaleOf, type Compare, type Like } from '../../model/expression';
import { modesFor } from '../../model/mode';
import { ceilTo, floorTo } from '../../model/plain';
import { hasInexactQuotient } from '../../model/quotients';
import type { Reading } from '../../model/reading';
import { referencesIn, isReference, isClosed } from '../../model/references';
import { type Member } from './classes';
import { allows, isEquality, isLinked, pairsOf, valuesPerKind } from './candidates';
import type { ListedDomain, CandidateDomain, DomainRequest, Spare } from './candidates';
import { boundsOf, intervalValues } from './intervals';
import { rangedDomain } from './ranges';

/** Where the conditions on a class change their outcome. */
interface Breakpoints {
  /** Each is the first value of an interval. */
  readonly cuts: Set<bigint>;
  /** Values that an equality names. */
  readonly points: Set<bigint>;
  /** Whether variables are ordered among themselves. */
  ordered: boolean;
}

/** Notes where an atom changes its outcome. False if it needs real arithmetic. */
function mark(
  atom: Compare | Like,
  span: Interval,
  type: ValueType,
  reading: Reading,
  breakpoints: Breakpoints,
): boolean {
  return pairsOf(atom).every(([left, right]) => {
    const [side, other] = [left, right].filter((each) => !isClosed(each));
    if (!side) return true;
    if (other) {
      breakpoints.ordered ||= !isEquality(atom);
      return [side, other].every((each) => isReference(each) && each.type.kind !== 'boolean');
    }
    const [reference, another] = referencesIn(side);
    if (atom.kind === 'like' || !reference || another) return false;
    const test = aboutUnknown({ ...atom, op: isEquality(atom) ? '=' : atom.op, left, right });
    if (test.kind !== 'compare' || !hasBreakpoints(test, false)) return false;
    const unit = 10n ** BigInt(scaleOf(type) - scaleOf(reference.type));
    const range = { min: floorTo(span.min, unit) / unit, max: ceilTo(span.max, unit) / unit };
    const outcomeAt = functionOf(test, reading);
    for (const { min, max } of piecesOf(
      range,
      breakpointsOf(test, range, 1n, reading),
      1n,
      (value) => outcomeAt(value) === 1n,
    )) {
      if (isEquality(atom) && min === max) breakpoints.points.add(min * unit);
      else
        for (const cut of [min, max + 1n])
          if (range.min < cut && cut <= range.max) breakpoints.cuts.add(cut * unit);
    }
    return true;
  });
}

/** Converts between two scales. Undefined if digits would be lost. */
export function rescale(value: bigint, from: ValueType, to: ValueType): bigint | undefined {
  const shift = scaleOf(to) - scaleOf(from);
  if (shift >= 0) return shift === 0 ? value : value * 10n ** BigInt(shift);
  const unit = 10n ** BigInt(-shift);
  return value % unit === 0n ? value / unit : undefined;
}

function isApproximate(domain: Domain): boolean {
  return domain.kind === 'number' && domain.approximate === true;
}

function listedDomain(request: DomainRequest, type: ValueType, breakpoints: Breakpoints): ListedDomain {
  const { members, problem } = request;
  const solved = members.filter(({ cells }) => cells > 0);
  const inClass = (member: Member, values: readonly unknown[]): bigint[] =>
    values.flatMap((value) =>
      typeof value === 'bigint' ? (rescale(value, member.field.domain, type) ?? []) : [],
    );
  const named = new Set([
    ...breakpoints.points,
    ...members.flatMap((member) =>
      inClass(member, [...(member.field.oneOf ?? []), ...(isLinked(request) ? member.given : [])]),
    ),
  ]);
  const bounds = solved.map(({ field }) => boundsOf(field.domain, type));
  const cuts = new Set([...breakpoints.cuts, ...bounds.flatMap(({ min, max }) => [min, max + 1n])]);
  if (breakpoints.ordered) for (const point of named) cuts.add(point).add(point + 1n);
  const edges = [...cuts].sort(ascending);
  const each = valuesPerKind(request);
  const isTime = type.kind !== 'number';

  const accepts = (member: Member, value: bigint): boolean => {
    const own = rescale(value, type, member.field.domain);
    return own !== undefined && allows(member.field, own, problem.relaxation !== undefined);
  };
  const values = new Set<bigint>();
  const intervals = edges.slice(1).map((end, at): Interval => ({ min: edges[at] ?? end, max: end - 1n }));
  // SQLite compares times as text, so the very instant that a condition names may fall on either side.
  const usable = intervals.filter(
    ({ min, max }) => problem.domains === 'full' || type.kind !== 'timestamp' || max - min >= SECOND,
  );
  for (const step of new Set(bounds.map((bound) => bound.step))) {
    const takers = solved.filter(({ field }, at) => bounds[at]?.step === step && !field.oneOf);
    for (const interval of usable) {
      const inside = takers.filter(
        ({ field }) =>
          boundsOf(field.domain, type).min <= interval.min &&
          interval.max <= boundsOf(field.domain, type).max,
      );
      if (inside.length === 0) continue;
      const usableValue = (value: bigint): boolean =>
        !named.has(value) && inside.every((member) => accepts(member, value));
      const edged = {
        low: breakpoints.cuts.has(interval.min),
        high: breakpoints.cuts.has(interval.max + 1n),
      };
      for (const value of intervalValues(interval, {
        each,
        units: unitsFor(type, step),
        isTime,
        edged,
        usable: usableValue,
      }))
        values.add(value);
    }
  }
  const standIns = problem.relaxation && new Set(values);
  for (const point of named) values.add(point);

  const spares = (member: Member): Spare[] => {
    const { min, max, step } = boundsOf(member.field.domain, type);
    return intervals.flatMap((interval) => {
      const taken = [...values].filter((value) => value >= interval.min && value <= interval.max);
      const first = ceilTo(greatest([interval.min, min, ...taken.map((value) => value + 1n)]), step);
      const last = least([interval.max, max]);
      function* more(): Generator<bigint, void> {
        for (let value = first; value <= last; value += step) if (accepts(member, value)) yield value;
      }
      return last - first >= (BigInt(problem.open.get(member.owner)?.weights?.at(-1) ?? 0) * step) / 2n &&
        !member.field.oneOf
        ? [{ value: first, more }]
        : [];
    });
  };
  const crowded = edges.some((edge, at) => at > 0 && edge - (edges[at - 1] ?? edge) <= BigInt(each + 1));
  const fine = request.atoms.some((atom) =>
    nodes(atom).some((node) => node.kind === 'constant' && scaleOf(node.type) >= scaleOf(type)),
  );
  const complete =
    !members.some(({ field }) => isApproximate(field.domain)) || !(fine || (crowded && breakpoints.ordered));
  return { kind: 'listed', type, values: [...values], standIns, spares, complete };
}

/** The values for a class of numbers or times. */
export function numberDomain(request: DomainRequest): CandidateDomain {
  const { members, atoms, context, problem } = request;
  const type = commonType(members.map(({ field }) => field.domain));
  const bounds = members.map(({ field }) => boundsOf(field.domain, type));
  const span = { min: least(bounds.map(({ min }) => min)), max: greatest(bounds.map(({ max }) => max)) };
  const breakpoints: Breakpoints = { cuts: new Set(), points: new Set(), ordered: false };
  const listable =
    !members.some(({ counts }) => counts) &&
    atoms.every((atom) => {
      const modes = modesFor(hasInexactQuotient(atom) || nodes(atom).some(({ kind }) => kind === 'now'));
      return modes.every((mode) => mark(atom, span, type, { ...context.setting, mode }, breakpoints));
    });
  const mixedSteps = new Set(bounds.map(({ step }) => step)).size > 1;
  if (listable && !(problem.domains === 'full' && mixedSteps))
    return listedDomain(request, type, breakpoints);
  return rangedDomain(request, !members.some(({ field }) => isApproximate(field.domain)));
}
