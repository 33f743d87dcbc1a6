import { expressionKey } from '../../analyze/key';
import { children, nodes, type Compare, type Expr, type Like } from '../../model/expression';
import { entry, memo } from '../../model/memo';
import { modesFor } from '../../model/mode';
import { differsByCollation, differsOtherwise, undecided, usesFloats } from '../../model/reading';
import { referencesIn, isReference } from '../../model/references';
import { Members, type Member, type ValueClass } from '../domains/classes';
import { isEquality, pairsOf, type CandidateDomain } from '../domains/candidates';
import { idOf, type Bool, type Terms } from '../terms/terms';
import { wideId } from '../terms/wide';
import type { ProblemContext, Part, StateProblem } from '../state-problem';
import { ClassCells } from './cells';
import type { Conditions, EncodingScope } from './conditions';
import { knownValue, literalKey } from './operand';

const hasTwoReadings = memo((expr: Expr) => nodes(expr).some(differsOtherwise));

/** What the encoding of one problem is drawn on: its value classes, and the model's terms. */
export class EncodingContext {
  readonly terms: Terms;
  readonly members: Members;
  /** False if the values on offer leave out some solution, in a way that a proof cannot make up for. */
  readonly complete: boolean;
  private readonly cells = new Map<Member, ClassCells>();
  private readonly described = new Set<ClassCells>();
  private readonly doubtful = new Set<Compare | Like>();
  /** The atoms whose collation's two readings differ for some values of this problem. */
  private readonly readTwice = new Set<Expr>();
  private readonly guesses = new Map<string, Bool>();

  constructor(
    readonly context: ProblemContext,
    readonly problem: StateProblem,
    parts: readonly Part[],
    readonly conditions: Conditions,
    /** Starts the names of this problem's variables. */
    readonly prefix: string,
    /** If false, the problem's answer is thrown away, so nothing has to hold in it. */
    readonly inUse: Bool,
  ) {
    this.terms = conditions.terms;
    this.members = new Members(context, problem, parts);
    let complete = true;
    for (const each of this.members.classes()) {
      this.terms.budget.checkClock();
      const isOpen = each.members.some(({ cells }) => cells > 0);
      const cells = isOpen ? new ClassCells({ ...each, context, problem }, conditions.operations) : undefined;
      this.noteUndecided(each, cells?.candidates);
      if (!cells) continue;
      for (const member of each.members) this.cells.set(member, cells);
      if (cells.candidates.complete) continue;
      if (each.members[0]?.field.domain.kind !== 'string') complete = false;
      for (const atom of each.atoms) {
        const plain = (side: Expr): boolean => isReference(side) || side.kind === 'constant';
        if (!isEquality(atom) || !pairsOf(atom).flat().every(plain)) this.doubtful.add(atom);
      }
    }
    this.complete = complete;
  }

  cellsOf(member: Member): ClassCells {
    const cells = this.cells.get(member);
    if (!cells) throw new Error(`${member.owner}.${member.field.name} has no variables`);
    if (member.used && !this.described.has(cells)) {
      this.described.add(cells);
      const legend = cells.legend();
      if (legend !== undefined) this.terms.comment(legend);
    }
    return cells;
  }

  /** One scope for each reading under which the expressions must come out right. */
  scopesFor(expressions: readonly Expr[], read: EncodingScope['read']): EncodingScope[] {
    const { setting } = this.context;
    const { relaxation, domains } = this.problem;
    // A case that only the running clock spoils is not infeasible.
    const isUndecided = (expr: Expr): boolean =>
      this.readTwice.size > 0 && nodes(expr).some((node) => this.readTwice.has(node));
    const twice =
      expressions.some((expr) => hasTwoReadings(expr) || isUndecided(expr)) &&
      !(relaxation && expressions.some((expr) => nodes(expr).some(({ kind }) => kind === 'now')));
    return modesFor(twice).map((mode) => ({
      read,
      reading: { ...setting, mode },
      avoidTies: domains === 'reduced' && usesFloats(setting),
      guess: relaxation && ((atom) => (this.doubtful.has(atom) ? this.guess(atom, read) : undefined)),
      guessOrder: relaxation && ((atom) => this.guess(atom, read)),
    }));
  }

  /** Where a collation leaves an outcome open, a state must hold under both readings, and a proof under any. */
  private noteUndecided({ members, atoms }: ValueClass, candidates: CandidateDomain | undefined): void {
    if (members[0]?.field.domain.kind !== 'string') return;
    const listed =
      candidates?.kind === 'listed'
        ? candidates.values.filter((value) => !candidates.standIns?.has(value))
        : [];
    for (const atom of undecided(atoms, [...listed, ...members.flatMap(({ given }) => given)])) {
      if (this.problem.relaxation) this.doubtful.add(atom);
      else if (differsByCollation(atom)) this.readTwice.add(atom);
    }
  }

  /** An unknown outcome, which is at least the same for the same condition on the same variables. */
  private guess(atom: Compare | Like, read: EncodingScope['read']): Bool {
    const variables = children(atom)
      .flatMap((side) => referencesIn(side).flatMap(read))
      .map(({ value }) => {
        const known = knownValue(value);
        if (known !== undefined) return literalKey(known);
        return value.kind === 'pick' ? idOf(value.index) : wideId(value.numerator);
      });
    const key = JSON.stringify([expressionKey(atom), variables]);
    return entry(this.guesses, key, () => this.terms.flag(`${this.prefix} unknown`));
  }
}
