import { setImmediate } from 'node:timers/promises';
import type { Model } from '../model/case';
import { disprove, solveEachGoal } from '../plan/single-goal';
import type { Goal } from '../plan/goals';
import { withSession, type SessionOptions } from '../plan/session';
import { stage, type Trial } from './trial';

/** `conflict` is proved, and `possible` is shown by a state that the evaluator has checked. */
export type Answer = 'conflict' | 'possible' | 'unknown';

interface Question {
  readonly trial: Trial;
  /** Whether it is worth looking for a state, as well as for a proof that there is none. */
  readonly wantsState: boolean;
  readonly resolve: (answer: Answer) => void;
  readonly reject: (error: unknown) => void;
}

/** Answers trials with the solver. All that are asked at about the same time share its calls. */
export class Oracle {
  /** Whether the time limit left a trial unanswered. */
  cutShort = false;
  private readonly deadline: number;
  private readonly waiting: Question[] = [];
  private busy = false;

  constructor(
    readonly model: Model,
    readonly options: SessionOptions,
  ) {
    this.deadline = performance.now() + (options.timeLimit ?? Infinity);
  }

  decide(trial: Trial): Promise<Answer> {
    return this.ask(trial, true);
  }

  /** Quicker than `decide`, but never answers `possible`. */
  refute(trial: Trial): Promise<Answer> {
    return this.ask(trial, false);
  }

  private ask(trial: Trial, wantsState: boolean): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ trial, wantsState, resolve, reject });
      if (!this.busy) void this.work();
    });
  }

  private async work(): Promise<void> {
    this.busy = true;
    for (await setImmediate(); this.waiting.length > 0; await setImmediate()) {
      const questions = this.waiting.splice(0);
      try {
        const answers = await this.answer(questions);
        for (const question of questions) question.resolve(answers.get(question) ?? 'unknown');
      } catch (error) {
        for (const { reject } of questions) reject(error);
      }
    }
    this.busy = false;
  }

  private answer(questions: readonly Question[]): Promise<Map<Question | undefined, Answer>> {
    const staged = questions.map((question, at) => ({
      question,
      ...stage(question.trial, this.model.schema, `#${at + 1}`),
    }));
    const askers = new Map(staged.map((each) => [each.case, each.question]));
    const schema = new Map(staged.flatMap(({ tables }) => tables.map((table) => [table.name, table])));
    const left = this.deadline - performance.now();
    // One hard trial must leave time for the rounds after it.
    const options = { ...this.options, timeLimit: left === Infinity ? undefined : left / 2 };

    return withSession({ ...this.model, schema, cases: [...askers.keys()] }, options, async (session) => {
      const { goals, planner } = session;
      const toSolve = goals.filter(({ cases }) => cases.some((each) => askers.get(each)?.wantsState));
      const toRefute = goals.filter((goal) => !toSolve.includes(goal));
      const [outcomes, proofs] = await Promise.all([
        solveEachGoal(toSolve, planner),
        disprove(
          toRefute.map((goal) => [goal]),
          planner,
        ),
      ]);
      this.cutShort ||= planner.solver.pool.cutShort;
      const answerOf = (goal: Goal): Answer => {
        const outcome = outcomes.get(goal);
        if (outcome && 'state' in outcome) return 'possible';
        return outcome?.reason === 'infeasible' || proofs[toRefute.indexOf(goal)] ? 'conflict' : 'unknown';
      };
      return new Map(goals.flatMap((goal) => goal.cases.map((each) => [askers.get(each), answerOf(goal)])));
    });
  }
}
