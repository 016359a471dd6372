"""A data set as plain values, for comparison."""


def rows(data):
    frame = data.to_frame()
    return list(frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None))


def linked(data, kind="genre"):
    links = data.links[kind]
    pairs = zip(*links.matrix.nonzero(), strict=True)
    return sorted((data.movies[movie], links.names[name]) for movie, name in pairs)
