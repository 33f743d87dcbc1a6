import { expect } from 'chai';
import fc from 'fast-check';
import * as orm from 'typeorm';
import { Entity, ManyToOne, PrimaryGeneratedColumn, type Relation } from 'typeorm';
import { commitGroup } from '../../src/database/seed';
import { rolledBack } from '../../src/database/transaction';
import { writeState } from '../../src/database/write';
import { describeDatabases } from '../support/databases';
import { clearState, failureOf, groupOf, suiteOf } from './support';

@Entity()
class Team {
  @PrimaryGeneratedColumn() id!: number;
  @ManyToOne('Player', { onDelete: 'RESTRICT' }) captain!: Relation<{ id: number }>;
}

@Entity()
class Player {
  @PrimaryGeneratedColumn() id!: number;
  @ManyToOne(() => Team, { nullable: false }) team!: Team;
  @ManyToOne(() => Player) mentor!: Player | null;
  @orm.UpdateDateColumn() updatedAt!: Date;
  @orm.VersionColumn() version!: number;
}

const updatedAt = '2020-05-06T07:08:09.000Z';

function player(id: number, teamId: number, mentorId: number | null) {
  return { id, teamId, mentorId, updatedAt, version: 4 };
}

describeDatabases('writing key cycles', { entities: [Team, Player] }, (database) => {
  // TypeORM refuses entities with a required cycle, but a migration can make one.
  before(async () => {
    const runner = database.dataSource.createQueryRunner();
    const column = (await runner.getTable('team'))!.findColumnByName('captainId')!;
    await runner.changeColumn(
      'team',
      column,
      Object.assign(column.clone(), { isNullable: false, default: undefined }),
    );
    await runner.release();
  });

  it('writes and clears rows however they refer to each other, with their dates and versions', async () => {
    const suite = await suiteOf(database.dataSource);
    const id = (max: number) => fc.integer({ min: 1, max });
    const graphs = fc.record({
      captains: fc.array(id(6), { minLength: 3, maxLength: 3 }),
      links: fc.array(fc.tuple(id(3), fc.option(id(6), { freq: 3 })), { minLength: 6, maxLength: 6 }),
    });
    const property = fc.asyncProperty(graphs, async ({ captains, links }) => {
      const team = captains.map((captainId, at) => ({ id: at + 1, captainId }));
      await commitGroup(suite, groupOf({ team, player: links.map((link, at) => player(at + 1, ...link)) }));
      const found = await database.dataSource.manager.find(Player, {
        loadRelationIds: true,
        order: { id: 'ASC' },
      });
      expect(found).to.deep.equal(
        links.map(([own, mentor], at) => ({
          id: at + 1,
          team: own,
          mentor,
          updatedAt: new Date(updatedAt),
          version: 4,
        })),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('writes a ring of more rows than one statement takes', async () => {
    const size = 1500;
    const ring = Array.from({ length: size }, (_, at) => player(at + 1, 1, ((at + 1) % size) + 1));
    const suite = await suiteOf(database.dataSource);
    const count = await rolledBack(database.dataSource, async (runner) => {
      await clearState(runner, suite);
      await writeState(runner, suite, { team: [{ id: 1, captainId: 1 }], player: ring });
      return runner.manager.count(Player);
    });
    expect(count).to.equal(size);
  });

  it('rejects a ring that refers to a missing row, and leaves key checks on', async () => {
    const rows = { team: [{ id: 1, captainId: 1 }], player: [player(1, 1, 99)] };
    const error = await failureOf(commitGroup(await suiteOf(database.dataSource), groupOf(rows)));
    expect(error.message).to.match(/rejected the rows of .*player/);
    const orphan = await failureOf(database.dataSource.manager.insert(Team, { captain: { id: 99_999 } }));
    expect(orphan.message).to.match(/foreign key/i);
  });
});
