import { isDeterministic } from '../../model/collation';
import type { Value } from '../../model/domain';
import { isTrue } from '../../model/evaluate/expression';
import { fieldFault } from '../../model/evaluate/fields';
import { children, nodes, scaleOf, type Expr } from '../../model/expression';
import { entry } from '../../model/memo';
import { floorTo } from '../../model/plain';
import { timeOf, undecided, type Reading } from '../../model/reading';
import type { Column } from '../../model/schema';
import { expressionKey } from '../goals';

/** Whether a condition's outcome for any value shows in its outcomes at and next to its constants. */
export function isSimple(condition: Expr, { domain, oneOf }: Column): boolean {
  if (oneOf || domain.kind === 'boolean') {
    const atoms = nodes(condition).filter((node) => node.kind === 'compare' || node.kind === 'like');
    return undecided(atoms, oneOf ?? []).length === 0;
  }
  const isText = domain.kind === 'string';
  const isPlain = isText
    ? isDeterministic(domain.collation)
    : domain.kind !== 'opaque' && !(domain.kind === 'number' && domain.approximate);
  return nodes(condition).every((node) => {
    if (node.kind === 'compare') {
      return (
        isPlain &&
        isDeterministic(node.collation ?? 'binary') &&
        children(node).every((side) => children(side).length === 0) &&
        (!isText || node.op === '=' || node.op === '!=')
      );
    }
    return ['and', 'or', 'not', 'isNull', 'column', 'constant', 'now'].includes(node.kind);
  });
}

/** Stands for every string that no condition names. */
const ANOTHER_TEXT = '\u0000';

/** Simple conditions on one column as sets of sample values, one bit each. */
export class ColumnMasks {
  readonly all: bigint;
  private readonly samples: Map<Value, number>;
  private readonly masks = new Map<string, bigint>();

  constructor(
    private readonly table: string,
    private readonly column: Column,
    conditions: readonly Expr[],
    private readonly reading: Reading,
  ) {
    const { domain, oneOf } = column;
    const step = 'step' in domain ? domain.step : 1n;
    const named = conditions
      .flatMap((condition) => nodes(condition))
      .flatMap((node): Value[] => {
        if (node.kind !== 'constant' && node.kind !== 'now') return [];
        const value = node.kind === 'now' ? timeOf(node, reading) : node.value;
        if (typeof value !== 'bigint') return [value];
        const near = floorTo(
          (value * 10n ** BigInt(scaleOf(domain))) / 10n ** BigInt(scaleOf(node.type)),
          step,
        );
        return [near - step, near, near + step];
      });
    const ends = 'min' in domain ? [-floorTo(-domain.min, step), floorTo(domain.max, step)] : [0n, 1n];
    const inRange = [null, ...(oneOf ?? [...named, ...ends])].filter(
      (value) => fieldFault({ ...column, rules: undefined }, value) === undefined,
    );
    const another = !oneOf && (domain.kind === 'string' || domain.kind === 'opaque') ? [ANOTHER_TEXT] : [];
    this.samples = new Map([...new Set([...inRange, ...another])].map((value, at) => [value, at]));
    this.all = (1n << BigInt(this.samples.size)) - 1n;
  }

  of(condition: Expr): bigint {
    return entry(this.masks, expressionKey(condition), () => {
      let mask = 0n;
      for (const [value, at] of this.candidatesFor(condition)) {
        const rows = new Map([[this.table, new Map([[this.column.name, value]])]]);
        if (isTrue(condition, { rows, inputs: new Map(), reading: this.reading })) mask |= 1n << BigInt(at);
      }
      return mask;
    });
  }

  /** Thousands of cases may each name a key of their own, so an equality is not tried on every sample. */
  private candidatesFor(condition: Expr): Iterable<[Value, number]> {
    if (
      condition.kind !== 'compare' ||
      condition.op !== '=' ||
      condition.left.kind !== 'column' ||
      condition.right.kind !== 'constant'
    )
      return this.samples;
    const { value, type } = condition.right;
    const at = this.samples.get(value);
    return at !== undefined && scaleOf(type) === scaleOf(this.column.domain) && !this.column.oneOf
      ? [[value, at]]
      : this.samples;
  }
}
