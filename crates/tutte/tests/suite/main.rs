//! The library's tests, on the device that `TUTTE_DEVICE` names (the CPU by default).

mod assign;
mod assign_input;
mod device;
mod distances;
mod graph;
mod grid;
mod join;
mod join_input;
mod knapsack;
mod matching;
mod matching_input;
mod memory;
mod multi_assign;
mod multi_assign_input;
mod multi_assign_team;
mod own_kernels;
mod pagerank;
mod pagerank_input;
mod queue;
mod routes;
mod subset_sum;
mod support;
mod targets;
mod tensor;
