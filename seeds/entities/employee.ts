import { Max, Min } from 'class-validator';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity()
export class Employee {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 80 }) name!: string;
  @Column('int') @Min(16) @Max(100) age!: number;
  /** The year of service, from 1. */
  @Column('int') @Min(1) @Max(80) year!: number;
  @Column('int', { name: 'section_id' }) @Min(0) @Max(9999) sectionId!: number;
}
