import { expect } from 'chai';
import { IsIn, IsInt, Max, Min, ValidateIf } from 'class-validator';
import { Check, Column, DataSource, Entity, LessThan, MoreThan, PrimaryGeneratedColumn } from 'typeorm';
import { explain } from '../../../src/explain/explain';
import { solve } from '../../../src/solve/solve';
import { DEFAULT_SETTINGS as settings } from '../../../src/project/settings';
import { staleReasons, toStore } from '../../../src/project/up-to-date';
import type { Suite } from '../../../src/read/suite';
import { load } from '../../database/rules/support';
import { readFlow } from './support';

@Entity()
@Check("kind IN ('card', 'gift')")
class Payment {
  @PrimaryGeneratedColumn() id!: number;
  @Column('varchar') @IsIn(['card', 'gift'], { groups: ['create'] }) kind!: string;
  @Column('int') @ValidateIf((payment: Payment) => payment.kind === 'card') @Min(10) amount!: number;
  @Column('int') @Min(0) fee!: number;
}

class Refund {
  @IsInt() id!: number;
  @IsInt() @Max(100, { groups: ['clerk'] }) amount!: number;
}

describe('a validator that applies in some groups or under a condition', () => {
  const dataSource = new DataSource({ type: 'sqljs', entities: [Payment], synchronize: true });
  before(() => dataSource.initialize());
  after(() => dataSource.destroy());

  /** The paths that are dead. The others are proved on the database, and their plan is up to date. */
  async function deadPaths(suite: Suite) {
    const plan = await solve(suite.model, { jobs: 1 });
    for (const group of plan.groups) await load(suite, group);
    expect(staleReasons(toStore(plan, suite.model, settings), suite.model, { settings })).to.deep.equal([]);
    return plan.unsolved.map(({ name, reason }) => `${name.split('/').at(-1)} ${reason}`);
  }

  it('leaves a path alive that only it forbids on a column', async () => {
    const suite = await readFlow(
      dataSource,
      ({ input, db, when }) => {
        const { amount, fee, kind } = db.one(Payment, { id: input.id });
        return when(amount, LessThan(5), 'small') || when(fee, -1, 'rebate') || when(kind, 'cash', 'cash');
      },
      Refund,
    );
    expect(await deadPaths(suite)).to.have.members(['rebate infeasible', 'cash infeasible']);
  });

  it('leaves a path alive that only it forbids on an input', async () => {
    const suite = await readFlow(
      dataSource,
      ({ input, when }) => when(input.amount, MoreThan(500), 'large'),
      Refund,
    );
    expect(await deadPaths(suite)).to.deep.equal([]);
  });

  it('is named by explain', async () => {
    const { model } = await readFlow(dataSource, ({ db }) => db.exists(Payment, { amount: 1 }, 'small'));
    const plan = await solve(model, { jobs: 1 });
    const lines = [];
    for (const each of model.cases)
      for await (const some of explain(each, plan, model, { command: '' })) lines.push(...some);
    expect(lines.join('\n')).to.include('a validator that does not always apply').and.include('amount');
  });
});
