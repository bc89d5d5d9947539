package link

// Blocks reports whether a destination is on a blocked host, so that visitors who would go there get 410.
// A link's Status does not tell, since a block is no part of the link.
func (s *Service) Blocks(destination string) bool { return s.directory.Load().blocks(destination) }
