import { ChildEntity, Column, DeleteDateColumn, Entity, JoinColumn, JoinTable, ManyToMany } from 'typeorm';
import {
  ManyToOne,
  OneToMany,
  OneToOne,
  PrimaryColumn,
  PrimaryGeneratedColumn,
  TableInheritance,
} from 'typeorm';
import { ViewColumn, ViewEntity, type Relation } from 'typeorm';

export class Address {
  @Column('varchar', { length: 20, nullable: true }) city!: string | null;
}

@Entity()
export class Badge {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int') level!: number;
  @OneToOne(() => Author, (author) => author.badge) author!: Relation<Author> | null;
}

@Entity()
export class Author {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 20, name: 'full_name' }) name!: string;
  @Column('int', { nullable: true }) age!: number | null;
  @Column(() => Address) address!: Address;
  @DeleteDateColumn() deletedAt!: Date | null;
  @OneToOne(() => Badge, (badge) => badge.author) @JoinColumn() badge!: Relation<Badge> | null;
  @OneToMany(() => Post, (post) => post.author) posts!: Relation<Post>[];
  @OneToMany(() => Video, (video) => video.director) videos!: Relation<Video>[];
}

@Entity()
export class Tag {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 20 }) label!: string;
  @DeleteDateColumn() deletedAt!: Date | null;
  @ManyToMany(() => Post, (post) => post.tags) posts!: Relation<Post>[];
}

@Entity()
export class Issue {
  @PrimaryColumn('int') volume!: number;
  @PrimaryColumn('int') number!: number;
  @Column('int') pages!: number;
}

const cents = {
  to: (dollars: number | null) => (dollars === null ? null : Math.round(dollars * 100)),
  from: (stored: number | null) => (stored === null ? null : stored / 100),
};

@Entity()
@TableInheritance({ column: { type: 'varchar', length: 20, name: 'kind' } })
export class Post {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 20 }) title!: string;
  @Column('int', { nullable: true }) score!: number | null;
  @Column('int', { nullable: true, transformer: cents }) price!: number | null;
  @Column('date', { nullable: true }) publishedOn!: string | null;
  @Column({ default: false }) draft!: boolean;
  @ManyToOne(() => Author, (author) => author.posts) author!: Relation<Author> | null;
  @ManyToOne(() => Issue) issue!: Relation<Issue> | null;
  @ManyToMany(() => Tag, (tag) => tag.posts) @JoinTable() tags!: Relation<Tag>[];
}

@ChildEntity()
export class Video extends Post {
  @ManyToOne(() => Author, (author) => author.videos) director!: Relation<Author> | null;
}

@ChildEntity()
export class Clip extends Video {}

const ROLES = ['reader', 'editor'] as const;

@Entity()
export class Token {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('simple-enum', { enum: ROLES }) role!: (typeof ROLES)[number];
  @Column('bigint') serial!: string;
  @Column('decimal', { precision: 8, scale: 2 }) credit!: string;
  @Column('smallint') uses!: number;
  @Column() expiresAt!: Date;
  @Column('simple-json', { nullable: true }) claims!: { admin: boolean } | null;
  @Column({ length: 40, transformer: { to: (text: string) => text.toLowerCase(), from: String } })
  owner!: string;
}

@ViewEntity({ expression: 'SELECT id FROM post' })
export class Listing {
  @ViewColumn() id!: number;
}

export const BLOG = [Author, Badge, Tag, Issue, Post, Video, Clip, Token, Listing];
