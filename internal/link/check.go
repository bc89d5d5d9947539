package link

// CheckDestination returns the error that a create would give for url, for a caller that wants all of a batch or none.
func (s *Service) CheckDestination(url string) error {
	_, err := s.cleanDestination("url", url)
	return err
}
