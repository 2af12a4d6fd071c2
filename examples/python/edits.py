"""Who adds the most text, and where do they live?"""

import rankfold as rf

edits = rf.read("inputs/revisions.csv").let(kb="bytes / 1024").filter("kb > 0")
authors = edits.count(key="contributor", sum="kb").join(rf.read("inputs/users.csv"), on="contributor").cache()
authors.write("authors.parquet")

frame = authors.to_pandas()
if rf.rank() == 0:
    frame["kb_an_edit"] = frame["sum_kb"] / frame["count"]
    print(frame[["city", "count", "kb_an_edit"]].round(2).to_string(index=False))
