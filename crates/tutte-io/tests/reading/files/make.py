"""Writes the binary files of these tests, with the programs that users write them with."""

import os

import numpy as np
import openpyxl
import pandas as pd
import scipy.sparse

edges = pd.DataFrame({"source": ["Bern", "Zürich"], "target": ["Zürich", "Genf"], "distance_km": [4, 2.5]})
edges.astype({"source": "category"}).to_feather("edges.feather")
edges.set_index(pd.Index([7, 3])).to_parquet("filtered.parquet")
edges.to_excel("edges.xlsx")
with pd.ExcelWriter("sheets.xlsx") as book:
    pd.DataFrame({"note": ["see the next sheet"]}).to_excel(book, sheet_name="About", index=False)
    edges.to_excel(book, sheet_name="Roads", index=False, startrow=2, startcol=1)
    book.sheets["Roads"]["B1"] = "Roads, 2024"

uncomputed = openpyxl.Workbook()
for row in ([1, 2], [3, "=A1+B1"]):
    uncomputed.worksheets[0].append(row)
uncomputed.save("formula.xlsx")

mixed = {"from": ["a", "b"], "to": ["b", "c"], "weight": [1.125, "2,5"], "load": [1.5, "1,200"]}
pd.DataFrame(mixed).to_excel("mixed.xlsx", index=False)

costs = pd.DataFrame([[14, 11], [12, None]], columns=["wash", "cook"], index=[101, 7])
costs.to_parquet("costs.parquet")
pd.DataFrame({"size": [0, 1, 2]}, index=pd.RangeIndex(5, 11, 2, name="id")).to_parquet("range.parquet")
names = pd.DataFrame(
    {"name": [None, None, "c", "d"]}, index=pd.RangeIndex(10, 18, 2, name="id"), dtype=object
)
os.makedirs("slices.parquet", exist_ok=True)
for part in range(2):
    names.iloc[2 * part : 2 * part + 2].to_parquet(f"slices.parquet/part.{part}.parquet")

matrix = scipy.sparse.coo_array(([4, 0], ([0, 2], [1, 0])), shape=(4, 4))
scipy.sparse.save_npz("csr.npz", matrix.tocsr(), compressed=False)
scipy.sparse.save_npz("csc.npz", matrix.tocsc())
scipy.sparse.save_npz("coo.npz", matrix)
np.save("edges.npy", np.array([[10, 20, 4], [20, 30, 0.5], [30, 10, 1]], dtype=np.float16))
np.savez_compressed("columns.npz", edge_index=np.array([[0, 1, 2, 3], [1, 2, 3, 0]], dtype=">u8"))
