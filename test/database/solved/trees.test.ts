import { expect } from 'chai';
import { Column, Entity, IsNull, Not, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import { Tree, TreeChildren, TreeParent } from 'typeorm';
import { seeded } from '../../read/entities/seeded';
import { describeDatabases } from '../../support/databases';

interface Node {
  id: unknown;
  name: string;
  parent: Node | null;
  children: Node[];
}

const KEYS = {
  increment: () => PrimaryGeneratedColumn(),
  uuid: () => PrimaryGeneratedColumn('uuid'),
  text: () => PrimaryColumn('varchar'),
};

const ids = (nodes: Node[]) => nodes.map(({ id }) => id);
const below = (node: Node): Node[] => [node, ...node.children.flatMap(below)];

for (const kind of ['closure-table', 'materialized-path', 'nested-set'] as const) {
  const treeWith = (key: keyof typeof KEYS) => {
    @Entity(`${key}_topic`)
    @Tree(kind)
    class Topic {
      @(KEYS[key]()) id!: number;
      @Column() name!: string;
      @TreeParent() parent!: Topic | null;
      @TreeChildren() children!: Topic[];
    }
    return Object.defineProperty(Topic, 'name', { value: `${key}Topic` });
  };
  const trees = (['increment', 'uuid', 'text'] as const).map(treeWith);

  @Entity()
  @Tree(kind)
  class Folder {
    @PrimaryGeneratedColumn() id!: number;
    @Column() name!: string;
    @Column() parentId!: number;
    @TreeParent() parent!: Folder;
    @TreeChildren() children!: Folder[];
  }

  describeDatabases(`a solved ${kind} tree`, { entities: [...trees, Folder] }, (database) => {
    it("answers TypeORM's tree queries, whatever its key", async () => {
      await seeded(database.dataSource, ({ db }) => {
        for (const tree of trees) {
          db.count(tree, { parent: IsNull() }, 2);
          db.count(tree, { parent: Not(IsNull()) }, 12);
          db.some(tree, { parent: { parent: { name: 'top' } } });
        }
      });
      for (const tree of trees) {
        const repository = database.dataSource.getTreeRepository<Node>(tree);
        const nodes = (await repository.findTrees()).flatMap(below);
        expect(ids(nodes))
          .to.have.members(ids(await repository.find()))
          .and.have.length(14);
        for (const node of nodes) {
          expect(ids(await repository.findDescendants(node))).to.have.members(ids(below(node)));
          const above = nodes.filter((each) => below(each).includes(node));
          expect(ids(await repository.findAncestors(node))).to.have.members(ids(above));
        }
      }
    });

    it('has a root that is its own parent if a parent is required, and says so', async () => {
      const { warnings } = await seeded(database.dataSource, ({ db }) => {
        db.count(Folder, {}, 2);
        db.one(Folder, { name: 'leaf', parent: { name: 'root' } });
      });
      expect(warnings).to.include(
        'The tree folder requires a parent (parentId), so a root is its own parent',
      );
      const folders = database.dataSource.getTreeRepository(Folder);
      const [root, leaf] = [
        await folders.findOneByOrFail({ name: 'root' }),
        await folders.findOneByOrFail({ name: 'leaf' }),
      ];
      expect(root.parentId).to.equal(root.id);
      expect(ids(await folders.findDescendants(root))).to.have.members([root.id, leaf.id]);
      expect(ids(await folders.findAncestors(leaf))).to.have.members([root.id, leaf.id]);
      expect(ids(await folders.findAncestors(root))).to.deep.equal([root.id]);
    });
  });
}
