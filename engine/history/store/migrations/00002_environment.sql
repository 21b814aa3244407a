-- +goose Up
ALTER TABLE runs ADD COLUMN environment TEXT NOT NULL DEFAULT '';
