import { expect } from 'chai';
import { Entity, PrimaryGeneratedColumn, Tree, TreeChildren, TreeParent } from 'typeorm';
import { commitGroup } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { failureOf, groupOf, suiteOf } from './support';

const PARENTS = { 5: null, 9: 5, 2: 9, 7: 5, 1: 9, 3: 2 };
const rows = Object.entries(PARENTS).map(([id, parentId]) => ({ id: Number(id), parentId }));
const ids = (found: { id: number }[]) => found.map(({ id }) => id).sort((a, b) => a - b);

for (const kind of ['closure-table', 'materialized-path', 'nested-set'] as const) {
  @Entity()
  @Tree(kind)
  class Topic {
    @PrimaryGeneratedColumn() id!: number;
    @TreeParent() parent!: Topic | null;
    @TreeChildren() children!: Topic[];
  }

  describeDatabases(`writing a ${kind} tree`, { entities: [Topic] }, (database) => {
    it("answers TypeORM's tree queries, also after the application adds to it", async () => {
      const suite = await suiteOf(database.dataSource);
      await commitGroup(suite, groupOf({ topic: [{ id: 4, parentId: null }] }));
      await commitGroup(suite, groupOf({ topic: rows }));
      const topics = database.dataSource.getTreeRepository(Topic);
      const topic = (id: number) => topics.findOneByOrFail({ id });
      expect(ids(await topics.findDescendants(await topic(9)))).to.deep.equal([1, 2, 3, 9]);
      expect(ids(await topics.findAncestors(await topic(3)))).to.deep.equal([2, 3, 5, 9]);

      await topics.save(topics.create({ parent: await topic(1) }));
      expect(ids(await topics.findAncestors(await topic(10)))).to.deep.equal([1, 5, 9, 10]);
      expect(ids(await topics.findDescendants(await topic(7)))).to.deep.equal([7]);
    });

    it('rejects rows that are their own ancestors', async () => {
      const group = groupOf({ topic: [{ id: 1, parentId: 1 }] });
      const error = await failureOf(commitGroup(await suiteOf(database.dataSource), group, { reset: true }));
      expect(error.message).to.contain('are no tree');
    });
  });
}
