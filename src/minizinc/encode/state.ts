import { LIMITS } from '../../model/limits';
import { entry } from '../../model/memo';
import { rowsOf, type Inputs, type Row, type State } from '../../model/state';
import type { Bool, Int } from '../terms/terms';
import { narrow } from '../terms/wide';
import type { Part } from '../state-problem';
import type { EncodingContext } from './context';
import type { Valuation, EncodedCell } from './cells';
import { RowMultiplicity } from './row-multiplicity';
import { NULL } from './operand';
import { readSlot, RowEncoder, type CandidateRow } from './rows';
import { StepEncoder } from './searches';

/** One problem's variables and constraints, and the way back from their values to rows and inputs. */
export class StateEncoding {
  /** The number of new rows. */
  readonly rowCount: Int;
  /** The variables that it grows with. */
  readonly sizes: Int[];
  private readonly rows: RowEncoder;
  private readonly copies: RowMultiplicity;
  private readonly steps: StepEncoder;
  private readonly parts = new Map<Part, { holds: Bool; inputs: Map<string, EncodedCell> }>();

  constructor(readonly encoding: EncodingContext) {
    const { terms, problem } = encoding;
    const rows = (this.rows = new RowEncoder(encoding));
    const copies = (this.copies = new RowMultiplicity(encoding, rows));
    const totals = new Map(
      [...rows.opened].map(([name, { sizes }]) => [
        name,
        terms.sum([...sizes, ...copies.of(name).map(({ count }) => count)]),
      ]),
    );
    this.rowCount = terms.sum([...totals.values()]);
    const rowsLeft = [...problem.base.values()].reduce(
      (left: number, { length }) => left - length,
      LIMITS.stateRows,
    );
    terms.require(terms.implies(encoding.inUse, terms.atMost(this.rowCount, rowsLeft)));
    this.sizes = [...rows.opened].flatMap(([name, { sizes }]) => [
      ...copies.of(name).map(({ choice }) => choice),
      ...sizes,
    ]);
    const candidates = new Map<string, readonly CandidateRow[]>();
    this.steps = new StepEncoder(encoding, {
      candidates: (table) => entry(candidates, table, () => [...rows.rowsOf(table), ...copies.of(table)]),
      bulkSize: (table) => {
        const total = copies.of(table).length > 0 ? totals.get(table) : undefined;
        return total === undefined
          ? undefined
          : narrow(terms.sum([total, rowsOf(problem.base, table).length]));
      },
    });
  }

  holds(part: Part): Bool {
    const { encoding } = this;
    return entry(this.parts, part, () => {
      const inputs = new Map<string, EncodedCell>();
      for (const { name } of part.inputs) {
        const member = encoding.members.input(part, name);
        const cell = encoding.cellsOf(member).variable(member, `${encoding.prefix} input ${name}`);
        if (!cell) return { holds: false, inputs };
        inputs.set(name, cell);
      }
      const steps = part.steps.map((step) =>
        this.steps.holds(step, (name) => inputs.get(name)?.operand ?? NULL),
      );
      return { holds: encoding.terms.and(steps), inputs };
    }).holds;
  }

  /** Undefined if copies of a row cannot all be given keys. */
  readState(answer: Valuation): State | undefined {
    const state = new Map<string, readonly Row[]>(this.encoding.problem.base);
    for (const [name, { slots }] of this.rows.opened) {
      const copies = this.copies.read(name, answer);
      if (!copies) return undefined;
      state.set(name, [
        ...rowsOf(state, name),
        ...slots
          .filter(({ counter, least }) => answer(counter) >= least)
          .map((slot) => readSlot(slot, answer)),
        ...copies,
      ]);
    }
    return state;
  }

  /** The solver's inputs for each part, whether or not it holds. */
  readInputs(answer: Valuation): Map<Part, Inputs> {
    const read = (cells: Map<string, EncodedCell>): Inputs =>
      new Map([...cells].map(([name, cell]) => [name, cell.read(answer)]));
    return new Map([...this.parts].map(([part, { inputs }]) => [part, read(inputs)]));
  }
}
